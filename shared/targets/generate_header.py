"""Prints the rows of a C++ table from targets.json."""

import argparse
import json
from pathlib import Path
from typing import Any

TABLE = Path(__file__).with_name("targets.json")


def _instruction(entry: dict[str, Any], input_type: str) -> str:
    m, n, k = entry["shape"]
    instruction = f"{{MatrixKind::{entry['kind']}, {m}, {n}, {k}}}"
    reduced = _flag(entry.get("reduced", False))
    return f"{{{instruction}, DataType::{input_type}, {entry['flops_per_cycle']}, {reduced}}}"


def _flag(value: bool) -> str:
    return "true" if value else "false"


def _initializer(struct: str, fields: dict[str, Any]) -> str:
    return struct + "{" + ", ".join(f".{name} = {value}" for name, value in fields.items()) + "},"


def _static_lds_bytes(processor: dict[str, Any]) -> int:
    return int(processor.get("static_lds_bytes", processor["lds_bytes"]))


def _processor(processor: dict[str, Any]) -> str:
    instructions = [
        _instruction(entry, input_type)
        for entry in processor["matrix_instructions"]
        if entry.get("in_generic", True) or not processor.get("is_generic", False)
        for input_type in entry["inputs"]
    ]
    major, minor = processor["min_runtime"].split(".")
    fields = {
        "name": f'"{processor["name"]}"',
        "architecture": f"Architecture::{processor['architecture']}",
        "vendor": f"Vendor::{processor['vendor']}",
        "elf_machine": hex(processor["elf_machine"]),
        "generic": f'"{processor["generic"]}"',
        "is_generic": _flag(processor.get("is_generic", False)),
        "min_runtime": f"{{{major}, {minor}}}",
        "has_sramecc": _flag("sramecc" in processor["features"]),
        "has_xnack": _flag("xnack" in processor["features"]),
        "drops_xnack_off": _flag("xnack-" in processor.get("dropped_features", [])),
        "wave_size": processor["wave_size"],
        "lds_bytes": processor["lds_bytes"],
        "static_lds_bytes": _static_lds_bytes(processor),
        "lds_banks": processor["lds_banks"],
        "lane_registers": processor["lane_registers"],
        "register_file": processor["register_file"],
        "fp8": f"Fp8Encoding::{processor['fp8']}",
        "has_tensor_copies": _flag(processor["tensor_copies"]),
        "matrix_layout": f"MatrixLayout::{processor['matrix_layout']}",
        "matrix_instructions": "{{" + ", ".join(instructions) + "}}",
    }
    return _initializer("Processor", fields)


def _compute_unit(processor: dict[str, Any]) -> str:
    fields = {
        "name": f'"{processor["name"]}"',
        "wave_size": processor["wave_size"],
        "lane_registers": processor["lane_registers"],
        "static_lds_bytes": _static_lds_bytes(processor),
        "lds_banks": processor["lds_banks"],
        "dpp": f"DppKind::{processor['dpp']}",
        "permute_lanes": processor["permute_lanes"],
        "has_wave_collectives": _flag(processor["wave_collectives"]),
        "atomic_bytes": processor["atomic_bytes"],
    }
    return _initializer("ComputeUnit", fields)


def _data_paths(processor: dict[str, Any]) -> str:
    fields = {
        "name": f'"{processor["name"]}"',
        "has_direct_copies": _flag(processor.get("direct_copies", False)),
        "transposing_read_bytes": processor.get("transposing_read_bytes", 0),
        "chiplets": processor.get("chiplets", 1),
    }
    return _initializer("DataPaths", fields)


def _known_gpu(processor: dict[str, Any]) -> str:
    if not (gpu := processor.get("known_gpu")):
        return f"// {processor['name']} has none."
    fields = {
        "target": f'"{processor["name"]}"',
        "name": f'"{gpu["name"]}"',
        "compute_units": gpu["compute_units"],
    }
    return _initializer("KnownGpu", fields)


def main() -> None:
    writers = {
        "processor": _processor,
        "compute_unit": _compute_unit,
        "data_paths": _data_paths,
        "known_gpu": _known_gpu,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=writers)
    write = writers[parser.parse_args().table]
    table = json.loads(TABLE.read_text(encoding="utf-8"))
    # A processor has its architecture's capabilities, except those that it states itself.
    rows = [write(table["architectures"][own["architecture"]] | own) for own in table["processors"]]
    print("// Generated from targets.json.", *rows, sep="\n")


if __name__ == "__main__":
    main()
