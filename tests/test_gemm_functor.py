"""GEMM with a functor, as a user of the installed package builds it."""

from pathlib import Path

from andesite_forge.machine import SOURCE_DIR
from support import BUILD, HIP_COMPILER, ON_HARDWARE, TARGETS, build, configure_as_user, run

EXAMPLE = SOURCE_DIR / "examples/gemm_functor"
RIGHT = "0 of 5000 scores are wrong\n"
CASES = ["transposed", "another layout", "scaled groups", "i8 to i32", "i8 to f32", "f64"]
HOPPER = [target for target in TARGETS if target.processor.vendor != "amd"]


def build_for_amd(project: Path, folder: Path, prefix: Path, targets: str) -> None:
    variables = {"CMAKE_CXX_COMPILER": HIP_COMPILER, "GPU_TARGETS": targets}
    configure_as_user(project, folder, prefix, **variables)
    assert "warning" not in build(folder)


def simulate(prefix: Path, target: str, program: Path) -> str:
    return run(prefix / "bin/andesite-sim", "--check", "races", "--target", target, "--", program)


def test_one_program_runs_on_both_wave_sizes(installed: Path, tmp_path: Path) -> None:
    build_for_amd(EXAMPLE, tmp_path, installed, "gfx942,gfx11-generic")
    for target in ("gfx942", "gfx1100"):
        assert simulate(installed, target, tmp_path / "scores") == RIGHT


def test_a_functor_meets_each_element_once_in_its_place(installed: Path, tmp_path: Path) -> None:
    project = (EXAMPLE / "CMakeLists.txt").read_text()
    source = SOURCE_DIR / "tests/gemm_functor_cases.hip"
    (tmp_path / "CMakeLists.txt").write_text(project.replace("scores.hip", f'"{source}"'))
    build_for_amd(tmp_path, tmp_path / "build", installed, "gfx1201")
    output = simulate(installed, "gfx1201", tmp_path / "build/scores")
    assert output.splitlines() == [f"{case}: values right, calls right" for case in CASES]


if HOPPER:

    def test_nvcc_builds_the_same_source(installed: Path, tmp_path: Path) -> None:
        nvcc = BUILD.variable("ANDESITE_CUDA_COMPILER")
        variables = {"CMAKE_CUDA_COMPILER": nvcc, "GPU_TARGETS": HOPPER[0]}
        configure_as_user(EXAMPLE, tmp_path, installed, **variables)
        assert "warning" not in build(tmp_path)
        assert b"sm_90a" in (tmp_path / "scores").read_bytes()
        if HOPPER[0] in ON_HARDWARE:
            assert run(tmp_path / "scores") == RIGHT
