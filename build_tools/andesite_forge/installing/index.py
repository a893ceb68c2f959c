"""index.json, which says what a folder of packages offers. Other files there are ignored."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from andesite_forge.errors import ForgeError
from andesite_targets import VARIANTS, parse_target_id

FILE_NAME = "index.json"
FORMAT = 1
TAR = "tar"

_NAME = r"[A-Za-z0-9][A-Za-z0-9._-]*"
_T = TypeVar("_T")


class Release(NamedTuple):
    """Packages work together only if they come from one release."""

    version: str
    build: str  # a digest of the sources
    machine: str
    time: int  # of the commit, in seconds since 1970

    def __str__(self) -> str:
        return f"Andesite {self.version} (build {self.build})"


class File(NamedTuple):
    name: str
    size: int
    sha256: str


class Bundled(NamedTuple):
    """Another project's code that is compiled into a package."""

    name: str
    version: str
    license: str

    @property
    def term(self) -> str:
        """The licence, for joining to others with AND."""
        return f"({self.license})" if " OR " in self.license else self.license


class Package(NamedTuple):
    variant: str  # a value of VARIANTS
    component: str  # runtime, device-gfx942, family-gfx94x-dcgpu, ...
    target: str  # empty for the host's
    requires: tuple[str, ...]
    bundles: tuple[Bundled, ...]
    files: dict[str, File]  # by format

    @property
    def name(self) -> str:
        return package_name(self.variant, self.component)

    def differs_from(self, other: Package) -> bool:
        shared = self.files.keys() & other.files.keys()
        return any(self.files[kind] != other.files[kind] for kind in shared)


class Index(NamedTuple):
    release: Release
    maintainer: str
    packages: dict[str, Package]  # by name

    def files(self) -> list[File]:
        return [file for _, each in sorted(self.packages.items()) for file in each.files.values()]

    def conflict_with(self, other: Index) -> str | None:
        """Why the packages of the two cannot be used together."""
        if str(self.release) != str(other.release):
            return f"{self.release} and {other.release} are different releases"
        if self.release != other.release:
            return f"the two copies of {self.release} are of different commits or machines"
        for name in sorted(self.packages.keys() & other.packages.keys()):
            if self.packages[name].differs_from(other.packages[name]):
                return f"the two copies of {self.release} were built differently: {name} differs"
        return None

    def with_packages(self, packages: Iterable[Package]) -> Index:
        merged = dict(self.packages)
        for package in packages:
            files = merged.get(package.name, package).files | package.files
            merged[package.name] = package._replace(files=dict(sorted(files.items())))
        return self._replace(packages=merged)

    def to_fields(self) -> dict[str, object]:
        packages = [
            {"name": name}
            | package._asdict()
            | {
                "bundles": [each._asdict() for each in package.bundles],
                "files": {kind: file._asdict() for kind, file in package.files.items()},
            }
            for name, package in sorted(self.packages.items())
        ]
        head = {"format": FORMAT, **self.release._asdict(), "maintainer": self.maintainer}
        return head | {"packages": packages}


def package_name(variant: str, component: str) -> str:
    """In a spelling that every format allows: Debian has no underscore for sm_90a."""
    return "-".join(filter(None, ("andesite", variant, component.replace("_", "-"))))


def external(component: str) -> tuple[str, str] | None:
    """Of an outside subproject's component, its name, and the part: "", tests, device-SLUG, ..."""
    found = re.fullmatch(r"external-(\w+)-?(.*)", component)
    return (found[1], found[2]) if found else None


def part_of(component: str) -> str:
    """What a component is, whoever it belongs to."""
    found = external(component)
    return found[1] if found else component


def variant_folder(variant: str) -> str:
    """Where below a prefix a variant lies, so that all of them fit into one."""
    return f"lib/andesite-{variant}" if variant else ""


def to_json(fields: object) -> str:
    return json.dumps(fields, indent=2) + "\n"


def field(entry: object, key: str, kind: type[_T]) -> _T:
    if not isinstance(entry, dict):
        raise ValueError(f"it has {entry!r:.60} where an object with '{key}' belongs")
    value = entry[key]
    if type(value) is not kind:
        raise ValueError(f"'{key}' is {value!r:.60}")
    return value


def _text(entry: object, key: str, pattern: str = ".+") -> str:
    value = field(entry, key, str)
    if not value.isprintable() or not re.fullmatch(pattern, value):
        raise ValueError(f"'{key}' is {value!r:.60}")
    return value


def _file(entry: object) -> File:
    sha256 = _text(entry, "sha256", "[0-9a-fA-F]{64}").lower()
    return File(_text(entry, "name", _NAME), field(entry, "size", int), sha256)


def _package(entry: object) -> Package:
    target = field(entry, "target", str)
    return Package(
        variant=_text(entry, "variant", "|".join(VARIANTS.values())),
        component=_text(entry, "component", _NAME),
        target=target and str(parse_target_id(target)),
        requires=tuple(
            _text({"requires": each}, "requires") for each in field(entry, "requires", list)
        ),
        bundles=tuple(
            Bundled(*(_text(each, key) for key in Bundled._fields))
            for each in field(entry, "bundles", list)
        ),
        files={kind: _file(file) for kind, file in field(entry, "files", dict).items()},
    )


def from_fields(fields: object) -> Index:
    packages: dict[str, Package] = {}
    for package in map(_package, field(fields, "packages", list)):
        if packages.setdefault(package.name, package) is not package:
            raise ValueError(f"it lists {package.name} twice")
    names = (_text(fields, key, _NAME) for key in ("version", "build", "machine"))
    version, build, machine = names
    release = Release(version, build, machine, field(fields, "time", int))
    return Index(release, _text(fields, "maintainer"), packages)


@contextmanager
def reading(data: bytes, origin: object) -> Iterator[Any]:
    """The fields of a JSON file of our format. A fault that is found in them names `origin`."""
    try:
        fields = json.loads(data)
        if (found := field(fields, "format", int)) != FORMAT:
            raise ForgeError(
                f"{origin} has format {found}, and this installer reads format {FORMAT};"
                " use the andesite-install.py of the release that wrote it"
            )
        yield fields
    except KeyError as error:
        raise ForgeError(f"{origin} is damaged: it lacks {error}") from error
    except (ValueError, RecursionError) as error:
        raise ForgeError(f"{origin} is damaged: {error}") from error


def parse(data: bytes, origin: object) -> Index:
    with reading(data, origin) as fields:
        return from_fields(fields)


def read(folder: Path) -> Index:
    return parse((folder / FILE_NAME).read_bytes(), folder / FILE_NAME)
