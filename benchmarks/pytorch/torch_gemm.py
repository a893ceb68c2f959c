"""Prints as JSON the rows of `python -m andesite.benchmark` that race GEMM, for one library."""

import argparse
import os
import sys
from pathlib import Path

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libandesite.so")
    os.environ["ANDESITE_LIBRARY"] = parser.parse_args().library
    sys.path.append(str(Path(__file__).parents[2] / "projects" / "python" / "src"))
    from andesite.benchmark._command import print_json

    sys.exit(print_json("gemm*", "fp8*", "grouped*"))
