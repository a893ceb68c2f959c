"""A convolution kernel that the pack lacks, under the several names that share its code."""

import json

import pytest
from installation import TARGET, Installation, StandIn, changed, names_in, succeeded

PROBLEM = (
    "--direction backward_weight --batch 2 --in-channels 6 --out-channels 10 --groups 2 "
    "--input 9x8 --filter 3 --padding 1 --dtype f16"
)


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """Its general name, two narrower ones, and the folder of a pack that was made from those."""
    andesite = Installation(tmp_path_factory.mktemp("conv"))
    start = "conv.v1.dir-backward_weight.type-f16.loop-portable"
    model = next(name for name in andesite.shipped() if name.startswith(start))
    code = changed(model, tile="32x32x32", waves="2x2")
    assert code not in andesite.shipped()
    report = andesite.pack(
        changed(code, dims=2, split=2), changed(code, x="channels_last", merge=2)
    )
    assert [each["code"] for each in succeeded(report)["kernels"]] == [code, code]
    assert len(andesite.entries()) == 1
    return code, names_in(report), andesite.folder / report["output"]


def run(andesite, *options, command="bench"):
    return succeeded(andesite.report(command, "conv", *PROBLEM.split(), *options, simulator=()))


@pytest.fixture
def compiler(andesite, kernel):
    stand_in = StandIn(andesite.folder / "tools/clang++", kernel[2] / "kernel-1.co")
    andesite.env["ANDESITE_HIP_COMPILER"] = stand_in.path
    return stand_in


def test_a_generated_pack_has_the_code_once_and_serves_every_name(andesite, kernel):
    code, names, pack = kernel
    andesite.env |= {"ANDESITE_PACK_PATH": pack.parent, "ANDESITE_HIP_COMPILER": "/nonexistent"}
    assert names_in(andesite.report("list", "--target", TARGET)) == [*andesite.shipped(), code]
    for name in (code, *names, changed(code, split=3)):
        run(andesite, "--kernel", name)
    assert code in [each["kernel"] for each in run(andesite, command="explain")["ranking"]]
    assert not andesite.cache.exists()


def test_plans_and_gen_compile_the_code_once_for_all_its_names(andesite, compiler, kernel):
    code, names, _ = kernel
    for name in (*names, code):
        run(andesite, "--kernel", name)
    succeeded(andesite.pack(changed(code, result="f32")))
    assert len(compiler.calls()) == len(andesite.entries()) == 1


def test_a_narrower_name_of_a_shipped_kernel_needs_no_compiler(andesite, compiler):
    shipped = run(andesite)["kernel"]
    run(andesite, "--kernel", changed(shipped, dims=2, result="f16"))
    assert compiler.calls() == []


def test_a_record_has_its_kernel_compiled(andesite, compiler, kernel):
    code, names, _ = kernel
    explained = run(andesite, command="explain")
    (shape,) = run(andesite, "--dry-run", command="tune")["shapes"]
    entry = {key: explained[key] for key in ("target", "compute_units")}
    entry |= {"operation": "conv", "problem": shape["problem"], "kernel": names[0]}
    record = json.dumps({"format": "andesite-tuning", "version": 1, "entries": [entry]})
    andesite.env["ANDESITE_TUNING_RECORD"] = andesite.write(record)

    choice = run(andesite, command="explain")["choice"]
    assert (choice["kernel"], choice["split_k"], choice["in_pack"]) == (names[0], 2, False)
    assert compiler.calls() == []
    assert run(andesite)["kernel"] in (code, names[0])
    assert len(compiler.calls()) == 1
