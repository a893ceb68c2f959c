"""What the build under test is expected to package, and ways to open its packages."""

import subprocess

from andesite_forge.installing import index
from andesite_targets import VARIANTS, families, parse_list, parse_sanitizer
from support import BUILD, TARGETS, run

SANITIZER = parse_sanitizer(BUILD.variable("ANDESITE_SANITIZER"))
VARIANT = VARIANTS[SANITIZER]
STEM = f"andesite-{VARIANT}" if VARIANT else "andesite"
HOME = f"lib/{STEM}" if VARIANT else "."  # of the files, below a prefix

HOST = ["development", "runtime", "simulator", "tests", "tools", *([] if VARIANT else ["debug"])]
COMPONENTS = HOST + [f"{kind}-{each.slug}" for each in TARGETS for kind in ("device", "tests")]


def whole_families():
    """The families that this build has all the targets of."""
    built = {target.processor.name for target in TARGETS}
    named = (name for name, all_ in families().items() if built & {each.name for each in all_})
    members = {name: parse_list(name, sanitizer=SANITIZER) for name in named if name[-1] != "X"}
    return {name.lower(): each for name, each in members.items() if {*each} <= {*TARGETS}}


def name_of(component):
    return f"{STEM}-{component}".replace("sm_90a", "sm-90a")


def file_of(packages, component, kind="tar"):
    return packages / index.read(packages).packages[name_of(component)].files[kind].name


def unpack(packages, components, folder, kind="tar"):
    """With each format's own program. Returns the prefix."""
    folder.mkdir(exist_ok=True)
    for file in (file_of(packages, component, kind) for component in components):
        if kind == "tar":
            run("tar", "-xf", file, "-C", folder)
        elif kind == "deb":
            run("dpkg-deb", "--extract", file, folder)
        else:
            archive = subprocess.check_output(["rpm2archive", "-n", "-"], input=file.read_bytes())
            subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder if kind == "tar" else folder / "usr"


def host_binaries(folder):
    def is_one(path):
        with path.open("rb") as file:
            header = file.read(20)
        return header[:4] == b"\x7fELF" and header[18] not in (190, 224)  # NVIDIA's and AMD's

    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return sorted(path for path in files if path.suffix != ".debug" and is_one(path))


def elfdeps(question, binaries):
    """By rpm's own scanner."""
    program = f"{run('rpm', '--eval', '%_rpmconfigdir').strip()}/elfdeps"
    return set(run(program, question, *binaries).splitlines())
