"""Kernels that no pack ships, compiled and then run on the simulator."""

import random
import shutil

import pytest
from installation import TARGET, fields_of, names_in, succeeded

LAYOUTS = {"k_major": "rc", "mn_major": "cr", "strided": "rc"}


def test_random_specs_that_keep_the_rules_give_the_right_product(andesite):
    sides = [16, 32, 48, 64, 96]
    fields = {
        "la": list(LAYOUTS),
        "lb": list(LAYOUTS),
        "tile": [f"{m}x{n}x{k}" for m in sides for n in sides for k in (16, 32, 64)],
        "waves": ["2x1", "1x2", "2x2", "3x1", "4x1"],
        "stages": [1, 2],
    }
    shipped = andesite.shipped()
    generator = random.Random(TARGET)
    for dtype in ("bf16", "i8", "f32"):
        model = next(name for name in shipped if name.startswith(f"gemm.v1.a-{dtype}."))
        sweep = andesite.write({"version": 1, "kernels": [{"like": model, "fields": fields}]})
        valid = names_in(andesite.gen(sweep, target=TARGET))
        chosen = generator.sample([name for name in valid if name not in shipped], 3)
        # In a file, so that it is no error if some of them spill.
        few = andesite.write({"version": 1, "kernels": chosen})
        for name in names_in(andesite.pack(few)):
            spec = fields_of(name)
            layout = LAYOUTS[spec["la"]][0] + LAYOUTS[spec["lb"]][1] + "r"
            arguments = ["--dtype", dtype, "--layout", layout, "--kernel", name]
            report = andesite.bench(*arguments, simulator=["--check", "races"])
            assert succeeded(report)["kernel"] == name


@pytest.mark.parametrize("direction", ["forward", "backward_data", "backward_weight"])
def test_random_convolution_specs_give_the_right_result(andesite, direction):
    fields = {
        "x,w,y": "channels_last",
        "tile": [f"{m}x{n}x{k}" for m in (32, 64, 96) for n in (16, 32, 64) for k in (32, 64)],
        "waves": ["2x1", "1x2", "2x2", "4x1"],
        "stages": [1, 2],
        "ta": ["elements", "chunks"],
        "tb": ["elements", "chunks"],
    }
    start = f"conv.v1.dir-{direction}.type-bf16.loop-portable"
    model = next(name for name in andesite.shipped() if name.startswith(start))
    sweep = andesite.write({"version": 1, "kernels": [{"like": model, "fields": fields}]})
    valid = names_in(andesite.gen(sweep, target=TARGET))
    chosen = random.Random(TARGET + direction).sample(valid, 3)
    problem = "--batch 2 --in-channels 48 --out-channels 80 --groups 2 --input 9x11 --stride 1x2"
    for name in names_in(andesite.pack(andesite.write({"version": 1, "kernels": chosen}))):
        arguments = [*problem.split(), "--padding", "1", "--direction", direction, "--kernel", name]
        succeeded(andesite.report("bench", "conv", *arguments, simulator=["--check", "races"]))


def test_an_attention_kernel_from_a_sweep_is_compiled_for_a_plan(andesite):
    shipped = andesite.shipped()
    model = next(name for name in shipped if name.startswith("attention.v1.type-bf16."))
    fields = {"kdim": [72, 128], "tile": ["32x32", "32x64"], "waves": [1, 2]}
    sweep = andesite.write({"version": 1, "kernels": [{"like": model, "fields": fields}]})
    report = andesite.gen(sweep, target=TARGET)
    assert report["refused"][0]["rule"] == "head_sizes_are_64_128_or_256"

    few = andesite.write({"version": 1, "kernels": names_in(report)})
    name = next(name for name in names_in(andesite.pack(few)) if name not in shipped)
    shutil.rmtree(andesite.cache)
    problem = "--queries 40,1 --keys 70,130 --heads 2 --kv-heads 1 --head-dim 128 --v-dim 64"
    arguments = ["bench", "attention", *problem.split(), "--kernel", name]
    report = andesite.report(*arguments, simulator=["--check", "races"])
    assert (succeeded(report)["kernel"], len(andesite.entries())) == (name, 1)
