"""What each install component is for, which others it needs, and whose code it holds."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from andesite_forge.errors import ForgeError
from andesite_forge.installing.index import Package, external
from andesite_targets import parse_target_id

# The SPDX licence of each project whose code can end up in a package.
LICENSES = {
    "CLI11": "BSD-3-Clause",
    "cuda-runtime": "LicenseRef-NVIDIA-CUDA-EULA",
    "fmt": "MIT",
    "gcc-runtime": "GPL-3.0-or-later WITH GCC-exception-3.1",
    "GoogleTest": "BSD-3-Clause",
    "LLVM": "Apache-2.0 WITH LLVM-exception",
    "nlohmann-json": "MIT",
    "xxHash": "BSD-2-Clause",
    "zlib": "Zlib",
    "zstd": "BSD-3-Clause",
}
# The BSD and MIT licences have their notices go with every binary.
_NOTICES = Path(__file__).with_name("notices")
# These are in a package unless it loads the system's.
SONAME_STEMS = {"gcc-runtime": "libstdc++", "zlib": "libz", "zstd": "libzstd"}

_COMMON = ("fmt", "gcc-runtime", "nlohmann-json", "xxHash")


class Role(NamedTuple):
    summary: str
    section: str  # Debian's
    requires: tuple[str, ...] = ()
    bundles: tuple[str, ...] = ()


_HOST = {
    "runtime": Role("shared library", "libs", bundles=_COMMON),
    "tools": Role("the andesite command", "science", ("runtime",), ("CLI11", *_COMMON)),
    # The CMake package names the command too, and checks that it exists.
    "development": Role(
        "headers, CMake package and build tools",
        "libdevel",
        ("runtime", "tools"),
        ("CLI11", *_COMMON),
    ),
    "simulator": Role(
        "simulator of AMD GPUs",
        "devel",
        bundles=("CLI11", "fmt", "gcc-runtime", "LLVM", "nlohmann-json", "zlib", "zstd"),
    ),
    "tests": Role(
        "test programs", "devel", ("runtime", "simulator", "tools"), ("GoogleTest", *_COMMON)
    ),
    "python": Role("Python package", "python"),
    "debug": Role("debug symbols", "debug", ("runtime",)),
}


def _external_role(name: str, part: str, target: str) -> Role:
    what = {"": "host files", "device": "kernels", "tests": "tests"}.get(part.partition("-")[0])
    if not what or bool(target) != ("-" in part):
        raise ForgeError(f"the install component 'external-{name}-{part}' is none of Andesite's")
    section = "devel" if what == "tests" else "libs"
    return Role(
        f"{what} of {name}" + (f" for {target}" if target else ""), section, (), ("gcc-runtime",)
    )


def role(component: str, target: str) -> Role:
    if found := external(component):
        return _external_role(*found, target)
    kind, _, rest = component.partition("-")
    if component in _HOST:
        return _HOST[component]
    if kind == "family":
        return Role(f"kernels for the family {rest}", "metapackages")
    if kind == "device" and target:
        return Role(f"kernels for {target}", "libs", ("runtime",))
    if kind == "tests" and target:
        # nvcc links its runtime into the calls of the primitives.
        bundles = () if parse_target_id(target).processor.vendor == "amd" else ("cuda-runtime",)
        return Role(f"tests for {target}", "devel", ("tests", f"device-{rest}"), bundles)
    raise ForgeError(f"the install component '{component}' is none of: {', '.join(_HOST)}")


def requirements(component: str, target: str, built: Collection[str]) -> list[str]:
    """A build of some subprojects lacks components, but a target's host part is built apart."""
    return [
        each
        for each in role(component, target).requires
        if each in built or (target and each in _HOST)
    ]


def summary(package: Package) -> str:
    sanitizer = f" ({package.variant.upper()})" if package.variant else ""
    return f"GPU math libraries{sanitizer}: {role(package.component, package.target).summary}"


def description(package: Package) -> list[str]:
    return [
        "Andesite is a distribution of math libraries for AMD and NVIDIA GPUs. Its host",
        "code is built once, and each GPU target has a package of kernels.",
        "",
        f"In this package: {role(package.component, package.target).summary}.",
    ]


def copyright_text(package: Package, license_text: str, own_notice: str = "") -> str:
    """`own_notice` is that of the outside subproject whose package this is."""
    owner, _ = external(package.component) or ("", "")
    lines = [f"  {each.name} {each.version}: {each.license}\n" for each in package.bundles]
    heading = "\nThis package holds code of these projects, under these SPDX licences:\n\n"
    texts = [
        f"\nOn Debian, the text of {name} is in /usr/share/common-licenses/{name}.\n"
        for name in ("Apache-2.0", "GPL-3")
        if any(each.license.startswith(name) for each in package.bundles)
    ]
    notices = [
        f"\n{each.name}'s notice:\n\n{(_NOTICES / f'{each.name}.txt').read_text(encoding='utf-8')}"
        for each in package.bundles
        if each.name != owner and each.license.startswith(("BSD", "MIT"))
    ]
    notices += [f"\n{owner}'s notice:\n\n{own_notice}"] if own_notice else []
    return license_text + (heading if lines else "") + "".join(lines + texts + notices)
