"""What andesite_add_kernels() and andesite_add_kernel_test() refuse. Nothing is compiled here."""

import pytest

import external_project

BAD_CALLS = {
    "andesite_add_kernels(absent SOURCES a.hip)": "there is no such library or program",
    "andesite_add_kernels(softmax)": "SOURCES is missing",
    "andesite_add_kernels(softmax softmax.hip)": "unknown argument 'softmax.hip'",
    "andesite_add_kernels(softmax SOURCES second.hip)": "it has kernels already",
    "add_library(a STATIC)\nandesite_add_kernels(a SOURCES second.hip)": "this is a STATIC_LIBRARY",
    "add_executable(a)\nandesite_add_kernels(a SOURCES a.hip a.cpp)": "would both make a.co",
    "andesite_add_kernel_test(rows COMMAND true)": "there is a test of that name already",
    "andesite_add_kernel_test(a COMMAND true COVERS softmax_test)": "has not been called",
    "andesite_add_kernel_test(a COMMAND true COVERS)": "COVERS is empty",
    'andesite_add_kernel_test(a COMMAND sh -c "true; false")': "has a semicolon",
    'andesite_add_kernel_test(a COMMAND test -n "")': "is empty or has",
    'andesite_add_kernel_test(a COMMAND true ENVIRONMENT "A=b;c")': "has a semicolon",
    "andesite_add_kernel_test(a COMMAND true SIMULATOR_OPTIONS --stats=a)": "--stats is taken",
    "andesite_add_kernel_test(a COMMAND true TARGETS gfx943)": "nearest valid name is 'gfx942'",
}


@pytest.fixture(scope="module")
def configure(tmp_path_factory):
    """Configures one tree again and again, with an edit to the example's CMakeLists.txt."""
    source = external_project.write(tmp_path_factory.mktemp("calls"))
    sound = (source / "CMakeLists.txt").read_text()

    def edited(edit, fails=False):
        (source / "CMakeLists.txt").write_text(edit(sound))
        return external_project.configure(source, "build", GPU_TARGETS="gfx942", fails=fails)

    return edited


@pytest.mark.parametrize("call", BAD_CALLS)
def test_a_bad_call_is_named(configure, call):
    assert BAD_CALLS[call] in configure(lambda text: f"{text}{call}\n", fails=True)


def test_a_project_without_cpp_is_told_so(configure):
    output = configure(lambda text: text.replace("LANGUAGES CXX", "LANGUAGES C"), fails=True)
    assert "it needs CXX among" in output


def test_kernels_that_no_test_covers_are_warned_of(configure):
    output = configure(lambda text: text.replace("COVERS softmax", ""))
    assert "No quick test COVERS softmax" in output
