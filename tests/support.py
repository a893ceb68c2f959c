"""The build under test, and ways to make others like it."""

import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

from andesite_forge.build import BuildTree
from andesite_forge.machine import SOURCE_DIR, jobs
from andesite_targets import TargetId, parse_list, processors

BUILD = BuildTree(Path(os.environ["ANDESITE_TEST_BUILD_DIR"]))
TARGETS = BUILD.targets()
LIBDIR = BUILD.variable("CMAKE_INSTALL_LIBDIR")
SUBPROJECTS = json.loads((SOURCE_DIR / "cmake" / "subprojects.json").read_text())

_hardware = BUILD.variable("ANDESITE_HARDWARE_TARGETS")
ON_HARDWARE = parse_list(_hardware) if _hardware else []
SIMULATED = [target for target in TARGETS if target.processor.vendor == "amd"]

# For another build: a target whose kernels ccache has, if this build has one for AMD.
AMD_TARGET = (SIMULATED or parse_list("gfx942"))[0]
HIP_COMPILER = BUILD.variable("ANDESITE_HIP_COMPILER") if SIMULATED else "clang++-22"


def run(*command, cwd=None, env=None, fails=False):
    """Returns stdout and stderr together, having checked the exit status."""
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    assert (done.returncode != 0) == fails, f"{command}: {done.returncode}\n{done.stdout[-6000:]}"
    return done.stdout


def configure(source, folder, *, env=None, fails=False, **variables):
    """Returns CMake's output on one line, since it wraps its messages."""
    options = [f"-D{name}={value}" for name, value in variables.items()]
    output = run("cmake", "-S", source, "-B", folder, "-GNinja", *options, env=env, fails=fails)
    return " ".join(output.split())


def build(folder, *targets, env=None):
    return run("ninja", "-C", folder, f"-j{jobs()}", *targets, env=env)


def launcher(prefix, folder, *settings):
    """Lets ccache serve a user's compiles in a folder, against the installation in a prefix."""
    if BUILD.variable("ANDESITE_CCACHE") != "ON" or not (ccache := shutil.which("ccache")):
        return []
    # A compile of host and device code lists only what one of them read, so every header counts.
    headers = repr(sorted(files_below(prefix / "include").items()))
    (digest := folder / "headers.sha256").write_text(hashlib.sha256(headers.encode()).hexdigest())
    base = os.path.commonpath([prefix, folder])
    return [
        "env",
        f"CCACHE_BASEDIR={base}",
        "CCACHE_DEPEND=1",
        f"CCACHE_EXTRAFILES={digest}",
        *settings,
        ccache,
    ]


def configure_as_user(source, folder, prefix, **variables):
    folder.mkdir(exist_ok=True)
    settings = []
    if "hipcc" in str(variables):  # a script, whose own file does not tell which clang it runs
        version = run(variables["CMAKE_CXX_COMPILER"], "--offload-arch=gfx90a", "--version")
        settings = [f"CCACHE_COMPILERCHECK=string:{hashlib.sha256(version.encode()).hexdigest()}"]
    language = "CUDA" if "CMAKE_CUDA_COMPILER" in variables else "CXX"
    if language == "CUDA":  # ccache would keep the scratch folder's path in nvcc's -isystem=
        variables["CMAKE_NO_SYSTEM_FROM_IMPORTED"] = "ON"
    variables[f"CMAKE_{language}_COMPILER_LAUNCHER"] = ";".join(launcher(prefix, folder, *settings))
    configure(source, folder, CMAKE_PREFIX_PATH=prefix, **variables)


def copy_sources(folder):
    """What a source tarball holds: no git, and no results."""

    def left_out(parent, names):
        made = {name for name in names if Path(parent, name, "CMakeCache.txt").exists()}
        return made | {".git", ".cache", ".venv", "__pycache__", "dist"}

    return shutil.copytree(SOURCE_DIR, folder, ignore=left_out)


def second_checkout(folder, env=None, **changes):
    source = copy_sources(folder)
    return source, build_alike(source, env, **changes)


def build_alike(source, env=None, **changes):
    """Builds other sources as this build was built, so that ccache can do the work."""
    inside = BUILD.folder.is_relative_to(SOURCE_DIR)
    tree = source / (BUILD.folder.relative_to(SOURCE_DIR) if inside else "build")
    same = ["CMAKE_BUILD_TYPE", "CMAKE_CXX_COMPILER", "CMAKE_CXX_FLAGS", "CMAKE_INSTALL_LIBDIR"]
    same += ["ANDESITE_PORTABLE", "ANDESITE_SANITIZER", "ANDESITE_WHEEL_PYTHON"]
    same += ["ANDESITE_HIP_COMPILER"] if SIMULATED else []
    variables = {name: BUILD.variable(name) for name in same}
    variables |= {"GPU_TARGETS": AMD_TARGET, "BUILD_TESTING": "OFF"}
    configure(source, tree, **variables | changes)
    build(tree, env=env)
    return tree


def device_for(target):
    """A device that runs the target's code."""
    members = [other for other in processors().values() if other.generic == target.processor.name]
    return TargetId(members[0], target.sramecc, target.xnack) if members else target


def simulate(prefix, target, *command, **options):
    return run(
        prefix / "bin/andesite-sim", "--target", device_for(target), "--", *command, **options
    )


def build_examples(prefix, folder):
    # Tests lead the examples to another library, which conda-forge's default of DT_RPATH prevents.
    plain = {"CMAKE_CXX_COMPILER": "g++", "CMAKE_EXE_LINKER_FLAGS": "-Wl,--enable-new-dtags"}
    configure(SOURCE_DIR / "examples", folder, CMAKE_PREFIX_PATH=prefix, **plain)
    build(folder)
    return folder


def check_example(prefix, program, target):
    output = simulate(prefix, target, program)
    assert f"device: {device_for(target).processor.name}" in output
    assert ", simulated\n" in output
    assert output.endswith("\n0 of 27200 elements are wrong\n")


def files_below(folder):
    """The contents of each file, and the target of each link, by relative path."""
    return {
        str(path.relative_to(folder)): os.readlink(path) if path.is_symlink() else path.read_bytes()
        for path in folder.rglob("*")
        if path.is_symlink() or path.is_file()
    }
