"""A pack whose kernels have changed names fails `andesite verify`, and `bench` does not time it."""

from installation import SMALL


def test_a_wrong_kernel_fails_verify_and_is_not_timed(andesite):
    half = next(name for name in andesite.names if "-f16.la-strided" in name)
    other = next(name for name in andesite.names if "-bf16.la-strided" in name)
    twins = {half: other, other: half}
    kernels = andesite.manifest["kernels"]
    andesite.repack(kernels=[k | {"name": twins.get(k["name"], k["name"])} for k in kernels])

    report = andesite.report("verify")
    assert report["error"] == f"2 of {len(kernels)} kernels failed"
    assert {kernel["name"] for kernel in report["kernels"] if kernel["error"]} == set(twins)
    # Verifying a whole pack is slow, so this also stands for the kernels that assist a GEMM.
    launches = {kernel["name"]: kernel["launches"] for kernel in report["kernels"]}
    assert launches.keys() == set(andesite.names)
    assert min(launches.values()) > 0
    assert launches["repack.v1.bits-16"] == 3

    report = andesite.report("bench", *SMALL, "--dtype", "f16", "--kernel", half)
    assert "the result is wrong" in report["error"]
    assert (report["seconds"], report["median_seconds"]) == ([], None)


def test_a_wrong_primitive_fails_verify_and_is_not_timed(andesite):
    # The two take the same arguments, and differ only in how they add.
    twins = [f"primitive.v1.step-scan.values-{type_}.op-sum" for type_ in ("f32", "b32")]
    kernels = [kernel for kernel in andesite.manifest["kernels"] if kernel["name"] in twins]
    kernels[0]["name"], kernels[1]["name"] = kernels[1]["name"], kernels[0]["name"]
    andesite.keep_only("primitive-")

    report = andesite.report("verify")
    assert {kernel["name"] for kernel in report["kernels"] if kernel["error"]} == set(twins)
    assert "values_out[" in andesite.report("bench", "inclusive_scan")["error"]


def test_a_wrong_convolution_fails_verify_and_is_not_timed(andesite):
    def is_direct(name, type_):
        return f".dir-backward_weight.type-{type_}." in name and ".loop-direct." in name

    pairs = [
        [next(name for name in andesite.names if is_direct(name, t)) for t in ("f16", "bf16")],
        [f"conv_finish.v1.job-empty_sums.sums-{sums}" for sums in ("f32", "i32")],
    ]
    twins = dict(pairs) | {second: first for first, second in pairs}
    for kernel in andesite.manifest["kernels"]:
        kernel["name"] = twins.get(kernel["name"], kernel["name"])
    andesite.keep_only("conv-")

    # A sum of no integers serves a result of floats, but not the other way round.
    kernels = andesite.report("verify")["kernels"]
    assert {kernel["name"] for kernel in kernels if kernel["error"]} == {*pairs[0], pairs[1][1]}
    assert min(kernel["launches"] for kernel in kernels) > 0

    options = ["--direction", "backward_weight", "--in-channels", "4", "--kernel", pairs[0][1]]
    report = andesite.report("bench", "conv", *options)
    assert ("the result is wrong" in report["error"], report["seconds"]) == (True, [])


def test_wrong_attention_fails_verify_and_is_not_timed(andesite):
    twins = {name for name in andesite.names if ".cache-same." in name}
    for kernel in andesite.manifest["kernels"]:
        if (name := kernel["name"]) in twins:
            old, new = ("-f16.", "-bf16.") if "-f16." in name else ("-bf16.", "-f16.")
            kernel["name"] = name.replace(old, new)
    andesite.keep_only("attention-")

    # The helpers are seen only through one of those.
    errors = {kernel["name"]: kernel["error"] for kernel in andesite.report("verify")["kernels"]}
    helpers = {"attention_schedule.v1", "attention_merge.v1"}
    assert {name for name, error in errors.items() if error} == twins | helpers
    assert {errors[name].partition("; it ran beside ")[2] for name in helpers} <= twins

    report = andesite.report("bench", "attention", "--queries", "9")
    assert ("the result is wrong" in report["error"], report["seconds"]) == (True, [])
