"""The one-file installer: forge's own modules, behind a few lines that unpack and run them."""

from __future__ import annotations

from andesite_forge.machine import SOURCE_DIR

FILE_NAME = "andesite-install.py"

_QUOTES = "'" * 3
# Any Python 3 can read this far, and say what it lacks.
_HEAD = '''#!/usr/bin/env python3
"""Installs Andesite from a folder or a URL. Try --help."""

import os
import sys
import tempfile

if sys.version_info < (3, 9):
    sys.exit("The installer needs Python 3.9 or later, and this is " + sys.version.split()[0])

FILES = {}
'''
_TAIL = """
try:
    with tempfile.TemporaryDirectory(prefix="andesite-") as folder:
        for name, text in FILES.items():
            os.makedirs(os.path.dirname(os.path.join(folder, name)), exist_ok=True)
            with open(os.path.join(folder, name), "w", encoding="utf-8") as file:
                file.write(text)
        sys.path.insert(0, folder)
        from andesite_forge.installing.command import main

        sys.exit(main(os.path.dirname(os.path.abspath(sys.argv[0]))))
except OSError as error:
    sys.exit("The installer needs room in the temporary folder (TMPDIR): " + str(error))
"""


def text() -> str:
    members = {
        SOURCE_DIR / "shared/targets": ["andesite_targets.py", "targets.json"],
        SOURCE_DIR / "build_tools": [
            "andesite_forge/__init__.py",
            "andesite_forge/errors.py",
            "andesite_forge/installing/*.py",
        ],
    }
    parts = [_HEAD]
    for folder, patterns in members.items():
        for file in (file for pattern in patterns for file in sorted(folder.glob(pattern))):
            source = file.read_text(encoding="utf-8")
            literal = repr(source) if _QUOTES in source else f"r{_QUOTES}{source}{_QUOTES}"
            parts.append(f'\nFILES["{file.relative_to(folder)}"] = {literal}\n')
    return "".join([*parts, _TAIL])
