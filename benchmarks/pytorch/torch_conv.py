"""Prints as JSON the rows of `python -m andesite.benchmark` that race convolutions."""

import sys

from andesite.benchmark._command import print_json

if __name__ == "__main__":
    sys.exit(print_json("conv*"))
