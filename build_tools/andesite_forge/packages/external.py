"""What the packages of outside subprojects need, and under whose terms they are."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from andesite_forge.subprojects import Subproject

_LICENSE_FILES = ("LICENSE*", "LICENCE*", "COPYING*")


def _counterpart(dependency: str, part: str, graph: Mapping[str, Subproject]) -> str:
    """A dependency's component that goes with this part of a subproject, or nothing."""
    if graph[dependency].is_external:
        return "-".join(filter(None, ("external", dependency, part)))
    return part if dependency in ("dispatcher", "python") else ""


def requirements(
    name: str, part: str, graph: Mapping[str, Subproject], built: Collection[str]
) -> list[str]:
    """The host's components are built apart from a target's, so the `built` may lack them."""
    own, row = f"external-{name}", graph[name]
    kind, _, slug = part.partition("-")
    uses = row.depends + row.test_depends if kind == "tests" else row.depends
    if not slug:
        first = [own, "runtime", "tests"] if kind else ["runtime"]
        more = [_counterpart(each, "", graph) for each in uses]
    else:
        first = [f"{own}-tests" if kind == "tests" else own]
        more = [_counterpart(each, f"device-{slug}", graph) for each in (name, *uses)]
    return list(
        dict.fromkeys(first + [each for each in more if each in built and each != f"{own}-{part}"])
    )


def notice(row: Subproject) -> str:
    """The texts of its licence, from the top of its folder."""
    files = sorted(file for pattern in _LICENSE_FILES for file in row.folder.glob(pattern))
    return "\n".join(file.read_text("utf-8", "replace") for file in files if file.is_file())
