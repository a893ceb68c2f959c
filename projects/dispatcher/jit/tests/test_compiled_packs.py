"""What the real compiler makes of specs, for any target. Nothing is run."""

import json

from installation import SLUG, TARGET, succeeded


def own_lds_bytes(kernel):
    """nvcc adds the driver's 1 KiB to a kernel if it, or another in its file, has shared memory."""
    reserved = 1024 if TARGET.startswith("sm_") and kernel["lds_bytes"] else 0
    return kernel["lds_bytes"] - reserved


def test_a_shipped_kernel_of_each_family_comes_out_as_in_the_build(andesite):
    andesite.move()
    shipped = andesite.shipped()
    one_of_each = {kernel["object"].rpartition("-")[0]: name for name, kernel in shipped.items()}
    report = succeeded(andesite.pack(*one_of_each.values()))
    assert [kernel["name"] for kernel in report["kernels"]] == list(one_of_each.values())

    ours, theirs = (
        json.loads((folder / SLUG / "manifest.json").read_text())
        for folder in (andesite.folder / "packs", andesite.packs)
    )
    assert ours["target"] == TARGET
    assert ours["build_id"] == theirs["build_id"]
    assert ours.get("sanitizer") == theirs.get("sanitizer")
    for kernel in ours["kernels"]:
        assert kernel["symbol"] == shipped[kernel["name"]]["symbol"]
        assert own_lds_bytes(kernel) == own_lds_bytes(shipped[kernel["name"]])


def test_a_kernel_that_needs_scratch_memory_is_refused_once_it_is_compiled(andesite):
    andesite.move()
    (andesite.packs / SLUG).unlink()  # Beside an ASAN pack, scratch is allowed.
    (andesite.headers / "gemm/table/kernel.hpp").write_text("""
        #define ANDESITE_KERNEL(symbol, kernel)                               \\
          extern "C" __attribute__((global)) void symbol(int* out, int at) { \\
            int local[512]{};                                                \\
            for (int i = 0; i < at; ++i) local[out[i]] += i;                 \\
            *out = local[at];                                                \\
          }
        namespace andesite::detail::gemm::table {
        struct Spec {};
        template <Spec> struct Kernel;
        }""")
    report = andesite.pack("table.v1")
    assert "is refused by compiled_kernel_fits: once compiled, it uses 2" in report["error"]
    assert report["error"].endswith("bytes of scratch")
    assert not (andesite.folder / "packs").exists()
