"""Takes the figures of a pack's main kernels: `andesite verify` under `andesite-sim --stats`."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from andesite_forge import packs, steps
from andesite_forge.errors import ForgeError
from andesite_forge.machine import jobs
from andesite_forge.results import Figures
from andesite_targets import TargetId, processors

_STATISTICS_FORMAT = 1
# The figures are the pack's, whatever the user has tuned or compiled.
_AS_SHIPPED = ("env", "-uANDESITE_CALL_LOG", "-uANDESITE_PACK_PATH", "ANDESITE_TUNING_RECORD=none")


def _figures(name: str, entry: dict[str, Any]) -> Figures:
    resources = entry["resources"]
    return Figures(
        kernel=name,
        spills=resources["vector_spills"] + resources["scalar_spills"],
        scratch_bytes=resources["scratch_bytes"],
        conflicts=entry["bank_conflicts"]["total"],
        vector_registers=resources["vector_registers"],
        lds_bytes=entry["occupancy"]["lds_bytes"],
        occupancy=entry["occupancy"]["waves_per_simd"],
        instructions=entry["instructions"]["total"],
        matrix_cycles=entry["matrix"]["cycles"],
        lines=sum(traffic["lines"] for traffic in entry["memory"]["global"].values()),
    )


def read(file: Path, names: dict[str, str]) -> list[Figures]:
    """The figures in a file of `--stats`, of the kernels whose symbols have these names."""
    try:
        statistics = json.loads(file.read_bytes())
        if (version := statistics["format_version"]) != _STATISTICS_FORMAT:
            raise ValueError(f"they have format {version}")
        entries = (entry for entry in statistics["kernels"] if entry["name"] in names)
        return sorted(_figures(names[entry["name"]], entry) for entry in entries)
    except (KeyError, OSError, TypeError, ValueError) as error:
        raise ForgeError(f"the simulator's statistics cannot be read: {error!r}") from error


def _device(target: TargetId) -> TargetId:
    """A generic target's code runs on its first member, as in its tests."""
    members = (each for each in processors().values() if each.generic == target.processor.name)
    return target._replace(processor=next(members, target.processor))


def options(file: Path) -> list[str]:
    """The simulator's, for a run that leaves its statistics in `file`."""
    # With one thread, a workgroup that waits for another does so equally long in every run.
    return ["--threads", "1", "--stats", str(file)]


def _measure(
    root: Path, target: TargetId, follows: Sequence[str], taken: Path | None
) -> list[Figures]:
    names = {
        kernel.symbol: kernel.name
        for kernel in packs.read(root, target)[1]
        if any(fnmatchcase(kernel.name, pattern) for pattern in follows)
    }
    for pattern in follows:
        if not any(fnmatchcase(name, pattern) for name in names.values()):
            raise ForgeError(f"the baseline follows {pattern}, but {target} has no such kernel")
    if taken:
        return read(taken, names)
    with tempfile.TemporaryDirectory(prefix="andesite-statistics-") as scratch:
        file = Path(scratch, "statistics.json")
        simulator = [str(root / "bin" / "andesite-sim"), "--target", str(_device(target))]
        verify = [str(root / "bin" / "andesite"), "verify"]
        steps.output_of([*_AS_SHIPPED, *simulator, *options(file), "--", *verify])
        return read(file, names)


def measure(
    root: Path,
    targets: Sequence[TargetId],
    follows: Sequence[str],
    taken: Mapping[TargetId, Path] | None = None,
) -> dict[TargetId, list[Figures] | ForgeError]:
    """`root` is a build tree or an installation. One target's failure spares the others.

    `taken` has the statistics of those targets on which `verify` has run with `options` already.
    """

    def attempt(target: TargetId) -> list[Figures] | ForgeError:
        try:
            return _measure(root, target, follows, (taken or {}).get(target))
        except (ForgeError, OSError) as error:
            return ForgeError(str(error))

    with steps.step("Measure the main kernels"), ThreadPoolExecutor(jobs()) as pool:
        return dict(zip(targets, pool.map(attempt, targets)))
