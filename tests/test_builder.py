"""<andesite/builder.hpp>, as a user of the installed package compiles it."""

import json
import re

import pytest

from andesite_forge.machine import SOURCE_DIR
from support import HIP_COMPILER, SIMULATED, build, configure, run

EXAMPLE = SOURCE_DIR / "examples/builder"

PRELUDE = """
#include <andesite/builder.hpp>
using namespace andesite;
using enum ConvDirection;
using enum DataType;
constexpr auto relu = EpilogueKind::relu;
constexpr auto last = ConvLayout::channels_last;
constexpr ConvSignature half{.type = f16, .x = last, .w = last};
constexpr ConvSignature gradient{.direction = backward_weight, .type = f16};
constexpr ConvSignature long_epilogue{
    .type = f16, .epilogue = {relu, relu, relu, relu, relu, relu, relu, relu, relu}};
constexpr ConvAlgorithm plain = default_conv_algorithm("gfx942", gradient);
constexpr ConvAlgorithm fast = default_conv_algorithm("gfx942", half);
constexpr ConvAlgorithm hopper = default_conv_algorithm("sm_90a", half);
template <class Change>
constexpr ConvAlgorithm changed(ConvAlgorithm it, Change change) { change(it); return it; }
#define WITH(algorithm, change) changed(algorithm, [](ConvAlgorithm& it) { it.change; })
constexpr auto clustered = WITH(hopper, cluster.n = 2);
constexpr auto deep = WITH(hopper, tile.k = 128);
constexpr auto direct = WITH(plain, loop = ConvLoop::direct);
constexpr auto huge = WITH(fast, tile.k = 256);
constexpr auto uneven = WITH(plain, tile.m = 48);
"""

# Each rule of convolution, and some of the main loop's.
REFUSED = {
    "only backward weight has a split": '"gfx942", half, fast, ConvBackwardWeight{}',
    "has 1 to 3 dimensions": '"gfx942", ConvSignature{.dimensions = 4, .type = f16}',
    "the inputs must be f32, f16 or bf16": '"gfx942", ConvSignature{}',
    "the result must be": '"gfx942", ConvSignature{.type = f16, .result_type = i32}',
    "at most 8 operations": '"gfx942", long_epilogue',
    "in chunks must be channels_last": '"gfx942", gradient, fast',
    "the direct loop has only one algorithm": '"gfx942", half, direct',
    "a cluster shares B": '"sm_90a", half, clustered',
    "K in the Hopper loop must be 128 bytes": '"sm_90a", half, deep',
    "must not be negative": '"gfx942", gradient, plain, ConvBackwardWeight{-1}',
    "a sum in at least two parts": '"gfx942", gradient, plain, ConvBackwardWeight{1, 2}',
    "must fit in the target": '"gfx942", half, huge',
    "a whole number of matrix instructions": '"gfx942", half, uneven',
    "a processor that Andesite knows": '"gfx9421", half',
}

# Where a failed substitution would be no error.
OTHERS = {
    "must have the matrix instruction": """
        template <ConvAlgorithm algorithm>
        int pick(typename ConvKernel<"gfx1100", half, algorithm>::Spec*);
        template <ConvAlgorithm algorithm> int pick(...);
        int picked = pick<fast>(nullptr);""",
    "K must be a power of two": """
        template <ConvAlgorithm algorithm>
        concept Builds = requires { typename ConvKernel<"gfx942", half, algorithm>; };
        constexpr auto odd = WITH(fast, tile.k = 48);
        bool builds = Builds<odd>;""",
    "is not a kernel": 'auto unnamed = NamedKernel<"gemm.v1">::describe();',
}


@pytest.mark.parametrize("use", ["spec", pytest.param("describe()", marks=pytest.mark.standard)])
@pytest.mark.parametrize("compiler", ["g++", HIP_COMPILER], ids=["gcc", "clang"])
def test_each_invalid_kernel_is_one_error_with_its_sentence(installed, tmp_path, compiler, use):
    uses = [
        f"using K{index} = ConvKernel<{arguments}>; auto use{index} = K{index}::{use};"
        for index, arguments in enumerate(REFUSED.values())
    ]
    source = tmp_path / "refused.cpp"
    source.write_text("\n".join([PRELUDE, *uses, *OTHERS.values()]))
    flags = ["-std=c++20", "-fsyntax-only", f"-I{installed}/include"]
    errors = re.findall(r"\berror: (.*)", run(compiler, *flags, source, fails=True))
    assert len(errors) == len(REFUSED) + len(OTHERS), errors
    for words in [*REFUSED, *OTHERS]:
        assert sum(words in error for error in errors) == 1, (words, errors)
    assert not any("detail" in error for error in errors), errors


def test_clang_takes_the_example_without_a_warning(installed):
    flags = ["-std=c++20", "-pedantic", "-Wall", "-Wshadow", "-Werror", "-fsyntax-only"]
    run(HIP_COMPILER, *flags, f"-I{installed}/include", EXAMPLE / "layer.cpp")


if "gfx942" in map(str, SIMULATED):

    def test_the_example_runs_and_only_its_own_algorithm_is_compiled(
        installed, tmp_path, monkeypatch
    ):
        monkeypatch.setenv("ANDESITE_CACHE_DIR", str(tmp_path / "cache"))
        monkeypatch.setenv("ANDESITE_HIP_COMPILER", HIP_COMPILER)
        configure(EXAMPLE, tmp_path, CMAKE_PREFIX_PATH=installed, CMAKE_CXX_COMPILER="g++")
        assert "warning" not in build(tmp_path)
        simulator = [installed / "bin/andesite-sim", "--target", "gfx942", "--"]
        forward, data, weight = run(*simulator, tmp_path / "layer").splitlines()
        assert re.fullmatch("1D forward convolution .*: right", forward)
        assert re.fullmatch("backward data convolution .*: right", data)
        assert weight.endswith("in 32x32x16 tiles on mfma, split in 2: right")
        assert len(list(tmp_path.glob("cache/kernels/*"))) == 1

        name = (
            "conv.v1.dir-backward_weight.type-f32.loop-portable.tile-32x32x16.waves-2x2"
            ".op-mfma_16x16x4.stages-2.ta-elements.tb-elements.split-2"
        )
        report = json.loads(run(installed / "bin/andesite", "describe", name, "--json"))
        [cached] = report["cached"]
        assert (report["builds"], cached["target"], cached["workgroup_size"]) == ([], "gfx942", 256)
