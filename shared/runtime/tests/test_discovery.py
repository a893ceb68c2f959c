"""Finding the GPU runtime: among fakes, and with the real ones, whose GPUs are hidden."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(os.environ["ANDESITE_TEST_PROGRAMS"])
REAL_RUNTIMES = [Path(path) for path in os.environ["ANDESITE_TEST_HIP_LIBRARIES"].split(":")]
NO_REAL_GPU = {"HIP_VISIBLE_DEVICES": "-1", "CUDA_VISIBLE_DEVICES": "-1"}


def probe(*arguments, **environment):
    result = subprocess.run(
        [PROGRAMS / "runtime_probe", *arguments],
        env=NO_REAL_GPU | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "unread:" not in result.stdout
    return result.stdout.splitlines()


@pytest.fixture
def place(tmp_path):
    def copy(fake, name):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return Path(shutil.copy(PROGRAMS / f"libruntime_fake_{fake}.so", path))

    return copy


@pytest.mark.parametrize("library", REAL_RUNTIMES, ids=lambda path: path.resolve().name)
def test_a_real_runtime_has_every_function_and_reports_no_gpu(library):
    # conda-forge's brings a newer C++ library than the system's, which must be loaded first.
    lines = probe(LD_LIBRARY_PATH=library.parent, ANDESITE_RUNTIME="hip")
    assert lines[:2] == ["no_device", "no GPU was found. Tried:"]
    path, outcome = lines[2].strip().split(": ")
    assert Path(path).samefile(library)
    assert outcome == "HIP reported hipErrorNoDevice while counting devices"
    assert "/dev/kfd" in lines[-1]


@pytest.mark.parametrize(
    ("fake", "name", "version", "device"),
    [
        ("hip5", "libamdhip64.so.5", "HIP 5.4", "gfx90a:sramecc+:xnack- 80 hardware"),
        ("hip9", "libamdhip64.so.9", "HIP 9.4", "gfx942:sramecc+:xnack- 80 hardware"),
        ("hip9", "libamdhip64.so.23", "HIP 9.4", "gfx942:sramecc+:xnack- 80 hardware"),
        ("hip9", "libamdhip64.so", "HIP 9.4", "gfx942:sramecc+:xnack- 80 hardware"),
        ("cuda", "libcuda.so.1", "CUDA 12.4", "sm_90a 132 hardware"),
    ],
)
def test_the_loaders_path_is_searched(place, fake, name, version, device):
    library = place(fake, name)
    assert probe(LD_LIBRARY_PATH=library.parent) == [version, str(library), device]


def test_the_newest_soname_comes_first(place):
    place("hip5", "libamdhip64.so.5")
    newest = place("hip9", "libamdhip64.so.10")
    place("hip9", "libamdhip64.so.9")
    assert probe(LD_LIBRARY_PATH=newest.parent)[1] == str(newest)


def test_rocm_path_comes_before_the_loaders_path(place):
    chosen = place("hip5", "rocm/lib/libamdhip64.so.5")
    other = place("hip9", "other/libamdhip64.so.9")
    assert probe(ROCM_PATH=chosen.parents[1], LD_LIBRARY_PATH=other.parent)[1] == str(chosen)


@pytest.mark.parametrize("name", ["libamdhip64.so", "libamdhip64-1a2b3c4d.so.6.4.0"])
def test_the_copy_that_the_program_has_loaded_comes_first(place, name):
    loaded = place("hip5", f"site packages/torch/lib/{name}")
    other = place("hip9", "rocm/lib/libamdhip64.so.9")
    assert probe(loaded, ROCM_PATH=other.parents[1])[1] == str(loaded)


def test_a_preloaded_runtime_of_any_name_comes_before_other_loaded_ones(place):
    preloaded = place("hip9", "libstand-in.so")
    variables = {"LD_PRELOAD": preloaded, "ASAN_OPTIONS": "verify_asan_link_order=0"}
    assert probe(place("hip5", "libamdhip64.so"), **variables)[1] == str(preloaded)


def test_a_loaded_cuda_comes_before_a_hip_that_is_not(place):
    hip = place("hip9", "libamdhip64.so.9")
    assert probe(place("cuda", "libcuda.so.1"), LD_LIBRARY_PATH=hip.parent)[0] == "CUDA 12.4"


@pytest.mark.parametrize(("fake", "name"), [("hip9", "libamdhip64.so.9"), ("cuda", "libcuda.so.1")])
def test_a_runtime_without_a_gpu_does_not_hide_one_with(place, fake, name):
    empty = place("hip5", "no-gpu/lib/libamdhip64.so.5")
    library = place(fake, name)
    assert probe(ROCM_PATH=empty.parents[1], LD_LIBRARY_PATH=library.parent)[1] == str(library)


def test_a_loaded_hip_without_a_gpu_does_not_hide_cuda(place):
    cuda = place("cuda", "libcuda.so.1")
    empty = place("hip9", "no-gpu/libamdhip64.so")
    assert probe(empty, LD_LIBRARY_PATH=cuda.parent)[1] == str(cuda)


def test_a_failed_search_is_made_again(place):
    late = place("hip9", "torch/libamdhip64.so")
    assert probe("search", late)[1] == str(late)
    assert probe("search") == probe()


@pytest.mark.parametrize(
    ("choice", "found"), [("", "HIP 9.4"), ("hip", "HIP 9.4"), ("CUDA", "CUDA 12.4")]
)
def test_the_environment_chooses_between_two(place, choice, found):
    loaded = [place("cuda", "libcuda.so.1"), place("hip9", "libamdhip64.so.9")]
    assert probe(*loaded, ANDESITE_RUNTIME=choice)[0] == found


def test_an_unknown_choice_is_an_error():
    assert probe(ANDESITE_RUNTIME="rocm") == [
        "other",
        "ANDESITE_RUNTIME is 'rocm', but must be hip, cuda or unset",
    ]


def test_no_runtime_says_what_was_wrong_with_each_file_and_what_to_install(place, tmp_path):
    impostor = place("hip9", "libcuda.so.1")
    (tmp_path / "libcuda.so").write_text("cut")
    lines = probe(ANDESITE_RUNTIME="cuda", LD_LIBRARY_PATH=tmp_path)
    assert lines[:2] == ["no_runtime", "no GPU runtime was found. Tried:"]
    assert lines[2] == f"  {impostor}: it lacks the function cuInit"
    assert lines[3].startswith(f"  libcuda.so: could not be opened: {tmp_path}/libcuda.so: ")
    assert lines[4].startswith("Install ROCm's HIP runtime")


def test_no_gpu_lists_every_place(place, tmp_path):
    hip = place("hip9", "no-gpu/libamdhip64.so.9")
    cuda = place("cuda", "no-gpu/libcuda.so.1")
    lines = probe(ROCM_PATH=tmp_path / "absent", LD_LIBRARY_PATH=hip.parent)
    assert lines[0] == "no_device"
    assert f"  {tmp_path}/absent/lib/libamdhip64.so*: not found" in lines
    assert f"  {hip}: HIP reported hipErrorNoDevice while counting devices" in lines
    assert f"  {cuda}: CUDA reported CUDA_ERROR_NO_DEVICE while starting" in lines
