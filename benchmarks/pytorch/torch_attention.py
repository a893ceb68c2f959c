"""Prints as JSON the rows of `python -m andesite.benchmark` that race attention."""

import sys

from andesite.benchmark._command import print_json

if __name__ == "__main__":
    sys.exit(print_json("attention*"))
