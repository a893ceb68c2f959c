"""Finds the main loop in the assembly of a GEMM kernel for an AMD target, and counts it."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

MATRIX = re.compile(r"v_(?:mfma|wmma)_\w+?_(\d+)x(\d+)x(\d+)")
ACCESS = re.compile(r"ds_|global_|flat_|buffer_|scratch_")
UNIT = 16 * 16 * 16


@dataclass(frozen=True)
class MainLoop:
    """One step along K, as one wave runs it."""

    opcodes: list[str]

    @staticmethod
    def of(assembly: str) -> "MainLoop":
        """The one loop that multiplies. clang's comments say which blocks belong to it."""
        loops = defaultdict(list)
        parts = re.split(r"^(?:\.L(BB\w+)|; %bb\.\d+):(.*)", assembly, flags=re.MULTILINE)
        for label, comment, body in zip(parts[1::3], parts[2::3], parts[3::3]):
            inside = re.search(r"in Loop: Header=(\w+)", comment)
            if inside or "Loop Header" in comment:
                opcodes = re.findall(r"^\t([a-z]\w+)", body, flags=re.MULTILINE)
                loops[inside[1] if inside else label] += opcodes
        (opcodes,) = (loop for loop in loops.values() if any(map(MATRIX.match, loop)))
        return MainLoop(opcodes)

    @property
    def products(self) -> list[str]:
        return [opcode for opcode in self.opcodes if MATRIX.match(opcode)]

    @property
    def accesses(self) -> list[str]:
        return [opcode for opcode in self.opcodes if ACCESS.match(opcode)]

    @property
    def others(self) -> int:
        return len(self.opcodes) - len(self.products)

    @property
    def units(self) -> int:
        """The work, in products of 16x16x16."""
        shapes = filter(None, map(MATRIX.match, self.opcodes))
        return sum(math.prod(map(int, shape.groups())) for shape in shapes) // UNIT

    @property
    def longest_memory_run(self) -> int:
        """The most accesses with no matrix instruction between them, also across the branch."""
        either = [opcode for opcode in self.opcodes if ACCESS.match(opcode) or MATRIX.match(opcode)]
        kinds = [bool(ACCESS.match(opcode)) for opcode in either]
        return max(len(list(run)) for is_access, run in groupby(2 * kinds) if is_access)
