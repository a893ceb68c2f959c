"""`paged_prefill` and `append_kv`, against NumPy's float64 arithmetic and PyTorch's attention."""

import math
import random
from unittest import mock

import numpy as np
import pytest
import torch
from torch.nn import functional

import andesite
from andesite import _plan, _tensors
from arrays import DLPack, GpuTensors, NumPy, every_kind, for_kinds, kinds_with_fp8, to_numpy
from paged import Batch, expect_close, int32, vectorized
from values import FP8_TYPES, expect_equal, integers, normal, powers_of_two, scattered

# A prefill, a decode step, no queries, no keys, and more queries than keys.
RAGGED = [(5, 9), (1, 17), (0, 3), (2, 0), (6, 4)]


def check(kind, batch, arguments=None, dtype=torch.half, **keywords):
    given = arguments or batch.arguments()
    actual = kind.call(andesite.paged_prefill, **given, **keywords, return_lse=True)
    assert (actual[0].dtype, actual[1].dtype) == (dtype, torch.float32)
    expect_close(actual, batch.exact(**keywords), dtype)


@every_kind
@pytest.mark.parametrize("dtype", [torch.half, torch.bfloat16], ids=str)
def test_types(kind, dtype):
    check(kind, Batch(RAGGED, dtype=dtype), dtype=dtype, causal=True)


@pytest.mark.parametrize("causal", [False, True])
def test_one_request_is_pytorchs_attention(gpu, causal):
    batch = Batch([(7, 7)])
    k, v = (cache.flatten(0, 1)[batch.slots[0]] for cache in (batch.k, batch.v))
    heads_first = (one.double().transpose(0, 1) for one in (batch.q, k, v))
    exact = functional.scaled_dot_product_attention(*heads_first, is_causal=causal, enable_gqa=True)
    keywords = {"causal": True} if causal else {}
    actual = GpuTensors(gpu).call(andesite.paged_prefill, *batch.arguments().values(), **keywords)
    torch.testing.assert_close(actual.double(), exact.transpose(0, 1), rtol=2**-10, atol=2**-9)


KEYWORDS = {
    "top left": lambda: {"causal": True, "diagonal": "top_left"},
    "window": lambda: {"window": [2, 1]},
    "window to the right": lambda: {"window": (None, 2), "diagonal": "top_left"},
    "causal window": lambda: {"window": (3, 5), "causal": True, "sink_keys": 2},
    "scale": lambda: {"scale": -0.5},
    "no scale": lambda: {"scale": 0},
    "soft cap": lambda: {"soft_cap": 0.75},
    "sinks": lambda: {"sinks": normal(8)[::2], "causal": True},
    "bias": lambda: {"bias": normal(20, 14, 4, dtype=torch.half).permute(2, 1, 0)},
    "bias of each head": lambda: {"bias": normal(4, 1, 17)},
    "bias of each query": lambda: {"bias": normal(14, 1), "sinks": normal(4)},
}


@for_kinds(NumPy, GpuTensors)
@pytest.mark.parametrize("name", KEYWORDS)
def test_keywords(kind, name):
    check(kind, Batch(RAGGED), **KEYWORDS[name]())


@for_kinds(NumPy, GpuTensors)
@pytest.mark.parametrize("indptr", [False, True])
@pytest.mark.parametrize("vectors", [False, True])
def test_tables_and_layouts(kind, indptr, vectors):
    batch = Batch(RAGGED, dims=(24, 40), page=8)
    check(kind, batch, batch.arguments(indptr=indptr, vectors=vectors), causal=True)


def test_pages_of_one_token_need_no_last_lengths(gpu):
    batch = Batch(RAGGED, page=1)
    check(NumPy(gpu), batch, batch.arguments(indptr=True) | {"last_page_lens": None})


@for_kinds(NumPy, GpuTensors)
@pytest.mark.parametrize("lengths", [[], [(0, 0)], [(0, 5)], [(3, 0)]], ids=str)
def test_batches_with_nothing_in_them(kind, lengths):
    batch = Batch(lengths)
    check(kind, batch)
    check(kind, batch, batch.arguments(indptr=True))


@kinds_with_fp8
@pytest.mark.parametrize("fp8", FP8_TYPES, ids=str)
def test_fp8_caches(kind, fp8):
    batch = Batch(RAGGED, page=16, fp8=fp8)
    descales = {"k_descale": powers_of_two(len(batch.k), 2) / 2, "v_descale": torch.tensor(0.5)}
    check(kind, batch, batch.arguments(vectors="e5m2" in str(fp8)), **descales)


def test_fp8_queries_and_descales_that_are_numbers(gpu):
    batch = Batch(RAGGED, dtype=FP8_TYPES[0])
    descales = {"q_descale": powers_of_two(14, 1) / 4, "k_descale": 2, "v_descale": 0.25}
    check(NumPy(gpu), batch, dtype=torch.bfloat16, **descales)


@for_kinds(NumPy, GpuTensors, DLPack)
@pytest.mark.parametrize(
    "seeds", [range(4), pytest.param(range(4, 40), marks=pytest.mark.standard)], ids=str
)
def test_any_lengths_strides_and_alignment(kind, seeds):
    for seed in seeds:
        choose = random.Random(f"{type(kind).__name__} {seed}")
        lengths = [(choose.choice([0, 1, 5, 17]), choose.randint(0, 70)) for _ in range(3)]
        heads, page = choose.choice([(1, 1), (3, 1), (4, 2)]), choose.choice([1, 3, 8, 24])
        batch = Batch(lengths, heads=heads, dims=choose.choices([8, 40, 64], k=2), page=page)
        vectors = page % 8 == 0 and choose.random() < 0.5
        given = batch.arguments(indptr=choose.random() < 0.5, vectors=vectors)
        given = {name: scattered(tensor, choose) for name, tensor in given.items()}
        given["split_k"] = choose.choice([None, 1, 3])
        window = choose.choice([None, (choose.randint(0, 20), choose.randint(-1, 3))])
        check(kind, batch, given, causal=choose.random() < 0.5, window=window)


@every_kind
def test_out_keeps_the_tokens_of_no_request(kind):
    batch = Batch([(3, 6)])
    given = batch.arguments() | {"q": functional.pad(batch.q, (0, 0, 0, 0, 1, 2))}
    given["q_offsets"] += 1
    out = kind.put(torch.full((4, 6, 16), 7.0).transpose(0, 1))
    assert andesite.paged_prefill(*map(kind.put, given.values()), out=out) is out
    expected = functional.pad(batch.exact()[0], (0, 0, 0, 0, 1, 2), value=7)
    torch.testing.assert_close(kind.get(out).double(), expected, rtol=0, atol=2**-9)


@for_kinds(NumPy, GpuTensors)
def test_the_check_names_a_page_outside_the_pool(kind):
    batch = Batch(RAGGED)
    given = batch.arguments() | {"check": True}
    check(kind, batch, given)
    given["block_table"][1, 2] = 99
    with pytest.raises(ValueError, match=r"block_table\[1\]\[2\] is 99"):
        kind.call(andesite.paged_prefill, **given)


def test_a_graph_refuses_the_check(gpu):
    arrays = list(map(GpuTensors(gpu).put, Batch(RAGGED).arguments().values()))
    andesite.paged_prefill(*arrays, check=True)

    def work():
        with pytest.raises(ValueError, match="a graph cannot capture it"):
            andesite.paged_prefill(*arrays, check=True)
        andesite.paged_prefill(*arrays)

    gpu.capture(work)


def test_a_graph_follows_the_lengths_and_tables(gpu):
    batches = [Batch(lengths) for lengths in ([(4, 8), (2, 3)], [(1, 2), (5, 7)])]
    put = GpuTensors(gpu).put
    arrays = q, k, v, *tables = [put(torch.zeros_like(x)) for x in batches[0].arguments().values()]
    new_k, new_v, slots = (
        put(batches[0].k.flatten(0, 1)),
        put(batches[0].v.flatten(0, 1)),
        put(torch.arange(16)),
    )

    def work():
        andesite.append_kv(new_k, new_v, k, v, slots)
        return andesite.paged_prefill(*arrays, causal=True, return_lse=True)

    results, replay = gpu.capture(work)
    for batch in batches:
        for array, values in zip(
            (q, new_k, new_v, *tables), batch.arguments().values(), strict=True
        ):
            array.copy_(values.view(array.shape))
        replay()
        expect_close(map(gpu.read, results), batch.exact(causal=True))


def test_a_repeated_call_keeps_its_plan_and_copies_no_slice_of_a_table(gpu):
    batch, put = Batch(RAGGED), GpuTensors(gpu).put
    given = batch.arguments()
    given["block_table"] = functional.pad(given["block_table"], (0, 3))[:, :-3]
    arrays = list(map(put, given.values()))
    _tensors._call_for.cache_clear()
    with mock.patch.object(_tensors, "Plan", wraps=_plan.Plan) as plans:
        for _ in range(2):
            results = andesite.paged_prefill(*arrays, window=[4, 0], return_lse=True)
    (call,) = plans.call_args_list
    assert call.args[0].problem.table.row_stride == 8
    expect_close(map(gpu.read, results), batch.exact(window=(4, 0)))


def test_what_is_explained_can_be_named(gpu):
    batch, kind = Batch(RAGGED), GpuTensors(gpu)
    on_meta = {name: tensor.to("meta") for name, tensor in batch.arguments().items()}
    report = andesite.explain(andesite.paged_prefill, **on_meta, causal=True)
    check(kind, batch, batch.arguments() | {"kernel": report["ranking"][-1]["kernel"]}, causal=True)
    with pytest.raises(andesite.UnsupportedError, match=report["refused"][-1]["kernel"]):
        check(kind, batch, batch.arguments() | {"kernel": report["refused"][-1]["kernel"]})
    with pytest.raises(andesite.UnsupportedError, match="workspace"):
        check(kind, batch, batch.arguments() | {"max_workspace": 0})


@kinds_with_fp8
@pytest.mark.parametrize("vectors", [False, True])
@pytest.mark.parametrize("dtype", [torch.bfloat16, *FP8_TYPES[::3]], ids=str)
def test_append_writes_only_its_slots(kind, dtype, vectors):
    lay_out = vectorized if vectors else lambda *caches: caches
    before = [integers(3, 16, 2, dim) for dim in (16, 24)]
    caches = list(map(kind.put, lay_out(*(cache.to(dtype) for cache in before))))
    new = [normal(2, 5, dim, dtype=torch.bfloat16).transpose(0, 1) for dim in (16, 24)]
    new[0][0, 0, :2] = torch.tensor([1e9, -1e9])
    slots = torch.tensor([47, -1, 0, 48, 17], dtype=torch.int32 if vectors else torch.int64)
    descales = [powers_of_two(3, 2), torch.tensor(0.5)] if dtype.itemsize == 1 else []
    keywords = dict(zip(("k_descale", "v_descale"), map(kind.put, descales), strict=False))
    assert andesite.append_kv(*map(kind.put, new), *caches, kind.put(slots), **keywords) is None

    largest = torch.finfo(dtype).max
    for cache, values, descale in zip(before, new, descales or [torch.ones(())] * 2, strict=True):
        for token, (page, place) in {0: (2, 15), 2: (0, 0), 4: (1, 1)}.items():
            scaled = values[token].float() / descale.expand(3, 2)[page, :, None]
            cache[page, place] = scaled.clamp(-largest, largest)
    for cache, expected in zip(caches, lay_out(*(one.to(dtype) for one in before)), strict=True):
        expect_equal(kind.get(cache), expected)


def test_append_to_views_of_one_numpy_array():
    pool, new = np.full((2, 2, 4, 1, 8), 5, np.float16), np.ones((1, 1, 8), np.float16)
    expected = pool.copy()
    expected[1, :, 2] = np.reshape([1, -1], (2, 1, 1))
    andesite.append_kv(new, -new, pool[:, 0], pool[:, 1], np.int64([6]))
    assert np.array_equal(pool, expected)

    with pytest.raises(ValueError, match="`k_cache` overlaps `v_cache`"):
        andesite.append_kv(new, -new, pool[:, 0], pool[:, 0], np.int64([6]))
    assert np.array_equal(pool, expected)


def test_a_cache_is_not_called_by_the_name_of_the_new_keys():
    new, caches = np.ones((1, 1, 8), np.float16), np.ones((2, 1, 1, 1, 8), np.uint8)
    with pytest.raises(andesite.UnsupportedError, match=r"^k_cache is u8"):
        andesite.append_kv(new, new, *caches, np.int32([0]))


def test_autograd_notices_that_the_caches_have_changed(gpu):
    new, caches = torch.ones(1, 1, 8).half(), torch.zeros(2, 1, 1, 1, 8).half()
    arrays = list(map(GpuTensors(gpu).put, (new, new, *caches, int32([0]))))
    before = [array._version for array in arrays]
    andesite.append_kv(*arrays)
    changed = [array._version > old for array, old in zip(arrays, before, strict=True)]
    assert changed == [False, False, True, True, False]


def ones(*shape, dtype=np.float16):
    return np.ones(shape, dtype)


FLAT = {"kv_lens": None, "block_table": np.int32([0, 1]), "kv_indptr": np.int32([0, 1, 2])}
VECTORS = {"k_cache": ones(3, 2, 2, 8, 8), "v_cache": ones(3, 2, 1, 16, 8)}


@pytest.mark.parametrize(
    ("error", "message", "changes"),
    [
        (TypeError, "`v_cache` must be an array", {"v_cache": None}),
        (TypeError, "`block_table` must be an array", {"block_table": None}),
        (TypeError, "`v_cache` must be of float16", {"v_cache": ones(3, 4, 2, 16, dtype="f4")}),
        (ValueError, r"must be \[3, 4, 2, v_dim\]", {"v_cache": ones(3, 8, 2, 16)}),
        (ValueError, "A linear one is", {"k_cache": ones(3, 4, 32)}),
        (ValueError, r"must be \[3, 2, 1, v_dim, 8\]", {"k_cache": VECTORS["k_cache"]}),
        (ValueError, "needs a multiple of 8", {**VECTORS, "k_cache": ones(3, 2, 2, 4, 8)}),
        (ValueError, r"`q` .* must be \[tokens, heads, 16\]", {"q": ones(5, 4, 8)}),
        (ValueError, "3 heads, which is no multiple of the 2", {"q": ones(5, 3, 16)}),
        (andesite.UnsupportedError, "f32", {"q": ones(5, 4, 16, dtype="f4")}),
        (andesite.UnsupportedError, "264", {"v_cache": ones(3, 4, 2, 264)}),
        (TypeError, "`q_offsets` must be of int32", {"q_offsets": np.int64([0, 3, 5])}),
        (ValueError, r"must be \[batch \+ 1\]", {"q_offsets": np.int32([])}),
        (ValueError, r"`block_table` .* \[2, entries\]", {"block_table": np.int32([[0]])}),
        (ValueError, r"`kv_lens` .* must be \[2\]", {"kv_lens": np.int32([1])}),
        (TypeError, "give either `kv_lens`", {"kv_lens": None}),
        (TypeError, "give either `kv_lens`", {"kv_indptr": FLAT["kv_indptr"]}),
        (TypeError, "give either `kv_lens`", {"last_page_lens": np.int32([1, 1])}),
        (TypeError, "`last_page_lens` is needed", FLAT),
        (ValueError, "it is flat", {**FLAT, "block_table": np.int32([[0], [1]])}),
        (ValueError, r"`sinks` .* must be \[4\]", {"sinks": ones(2)}),
        (ValueError, r"`bias` .* broadcast to \[4, 5, 8\]", {"bias": ones(2, 5, 8)}),
        (ValueError, r"`k_descale` .* broadcast to \[3, 2\]", {"k_descale": ones(3, dtype="f4")}),
        (TypeError, "`v_descale` must be of float32", {"v_descale": ones(1)}),
        (ValueError, "descale", {"k_descale": 2.0}),
        (ValueError, "4 keys, but the last axis of `bias` is 3", {"bias": ones(3), "check": True}),
        (TypeError, "`window` must be a pair", {"window": 4}),
        (ValueError, "`window` has -2", {"window": (-2, 0)}),
        (TypeError, "`causal` is 'top_left'", {"causal": "top_left"}),
        (ValueError, "`diagonal` is 'left'", {"diagonal": "left"}),
        (ValueError, "`sink_keys` is -1", {"sink_keys": -1}),
        (TypeError, "`scale` must be a number", {"scale": "1"}),
        (ValueError, "scale", {"scale": math.nan}),
        (ValueError, "soft_cap", {"soft_cap": -1}),
        (ValueError, "`out` has the shape", {"out": ones(5, 4, 8)}),
    ],
)
def test_bad_arguments(error, message, changes):
    given = {name: to_numpy(x) for name, x in Batch([(3, 4), (2, 2)]).arguments().items()}
    with pytest.raises(error, match=message):
        andesite.paged_prefill(**given | changes)


@pytest.mark.parametrize(
    ("error", "message", "changes"),
    [
        (ValueError, r"`v` .* must be \[2, 1, 8\]", {"v": ones(3, 1, 8)}),
        (andesite.UnsupportedError, "^k is f64", {"k": ones(2, 1, 8, dtype="f8")}),
        (TypeError, "`slots` must be of int32 or int64", {"slots": np.uint8([0, 1])}),
        (ValueError, r"`slots` .* must be \[tokens\]", {"slots": np.int32([[0, 1]])}),
        (ValueError, "`v_cache` is read-only", {"v_cache": np.broadcast_to(ones(8), (1, 4, 1, 8))}),
    ],
)
def test_bad_arguments_of_append(error, message, changes):
    given = {"k": ones(2, 1, 8), "v": ones(2, 1, 8), "slots": np.int32([0, 1])}
    caches = {"k_cache": 0 * ones(1, 4, 1, 8), "v_cache": ones(1, 4, 1, 8)}
    with pytest.raises(error, match=message):
        andesite.append_kv(**given | caches | changes)
    assert not caches["k_cache"].any()
