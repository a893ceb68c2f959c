"""Prints the rows of the C++ processor table, from targets.json."""

import json
from pathlib import Path
from typing import Any

TABLE = Path(__file__).with_name("targets.json")


def _instruction(entry: dict[str, Any], input_type: str) -> str:
    m, n, k = entry["shape"]
    instruction = f"{{MatrixKind::{entry['kind']}, {m}, {n}, {k}}}"
    return f"{{{instruction}, DataType::{input_type}, {entry['flops_per_cycle']}}}"


def _row(processor: dict[str, Any]) -> str:
    def flag(value: bool) -> str:
        return "true" if value else "false"

    instructions = [
        _instruction(entry, input_type)
        for entry in processor["matrix_instructions"]
        for input_type in entry["inputs"]
    ]
    major, minor = processor["min_runtime"].split(".")
    fields = {
        "name": f'"{processor["name"]}"',
        "architecture": f"Architecture::{processor['architecture']}",
        "vendor": f"Vendor::{processor['vendor']}",
        "elf_machine": hex(processor["elf_machine"]),
        "generic": f'"{processor["generic"]}"',
        "is_generic": flag(processor.get("is_generic", False)),
        "min_runtime": f"{{{major}, {minor}}}",
        "has_sramecc": flag("sramecc" in processor["features"]),
        "has_xnack": flag("xnack" in processor["features"]),
        "drops_xnack_off": flag("xnack-" in processor.get("dropped_features", [])),
        "wave_size": processor["wave_size"],
        "lds_bytes": processor["lds_bytes"],
        "static_lds_bytes": processor.get("static_lds_bytes", processor["lds_bytes"]),
        "lds_banks": processor["lds_banks"],
        "lane_registers": processor["lane_registers"],
        "register_file": processor["register_file"],
        "fp8": f"Fp8Encoding::{processor['fp8']}",
        "has_tensor_copies": flag(processor["tensor_copies"]),
        "matrix_layout": f"MatrixLayout::{processor['matrix_layout']}",
        "matrix_instructions": "{{" + ", ".join(instructions) + "}}",
    }
    return "Processor{" + ", ".join(f".{name} = {value}" for name, value in fields.items()) + "},"


def main() -> None:
    table = json.loads(TABLE.read_text(encoding="utf-8"))
    # A processor has its architecture's capabilities, except those that it states itself.
    rows = [_row(table["architectures"][own["architecture"]] | own) for own in table["processors"]]
    print("// Generated from targets.json.", *rows, sep="\n")


if __name__ == "__main__":
    main()
