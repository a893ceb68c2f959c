"""The platform tag that is true of a wheel's binaries, by the manylinux policies of PEP 600."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from andesite_forge.steps import say

_ON_EVERY_SYSTEM = re.compile(r"(ld-linux.*|lib(c|dl|gcc_s|m|pthread|rt|stdc\+\+|z))\.so\.\d")
# By the minor version of glibc: the newest symbols that all distributions with it have.
_POLICIES = {
    28: ("GLIBCXX_3.4.24", "CXXABI_1.3.11", "GCC_7.0.0", "ZLIB_1.2.9"),
    31: ("GLIBCXX_3.4.28", "CXXABI_1.3.12", "GCC_7.0.0", "ZLIB_1.2.9"),
    34: ("GLIBCXX_3.4.29", "CXXABI_1.3.13", "GCC_7.0.0", "ZLIB_1.2.9"),
    35: ("GLIBCXX_3.4.30", "CXXABI_1.3.13", "GCC_12.0.0", "ZLIB_1.2.9"),
    39: ("GLIBCXX_3.4.33", "CXXABI_1.3.15", "GCC_14.0.0", "ZLIB_1.2.12"),
}


def _parts(symbol: str) -> tuple[str, list[int]]:
    found = re.fullmatch(r"([A-Z]+)_([\d.]+)", symbol)
    return (found[1], [int(part) for part in found[2].split(".")]) if found else (symbol, [])


def _glibc_for(symbol: str) -> int | None:
    """The minor version of the first policy that has this symbol version."""
    stem, version = _parts("GLIBC_2.36" if symbol == "GLIBC_ABI_DT_RELR" else symbol)
    if stem == "GLIBC":
        return version[1]
    for minor, newest in _POLICIES.items():
        if (limit := dict(map(_parts, newest)).get(stem)) and version <= limit:
            return minor
    return None


def tag(needs: Mapping[str, Sequence[str]], machine: str) -> str:
    """`needs` are the system's libraries, each with the symbol versions in use."""
    minors = {symbol: _glibc_for(symbol) for symbols in needs.values() for symbol in symbols}
    beyond = [library for library in needs if not _ON_EVERY_SYSTEM.fullmatch(library)]
    if beyond := beyond or [symbol for symbol, minor in minors.items() if minor is None]:
        say(f"Leaving out the wheel's manylinux tag: no policy has {', '.join(beyond)}.")
        return f"linux_{machine}"
    return f"manylinux_2_{max([min(_POLICIES), *filter(None, minors.values())])}_{machine}"
