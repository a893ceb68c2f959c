"""Attention's operators under the compiler and export, against PyTorch's attention in float64."""

import pytest
import torch
from torch.nn import functional
from torch_support import DEVICE, assert_matches, ends, random

import andesite
import andesite.torch

PAGE, PAGES = 4, [3, 0, 2, 1]


def half(*shape, grad=False):
    return random(*shape, dtype=torch.float16, grad=grad)


def exact(q, k, v):
    """Causal, for the last tokens of one request."""
    mask = torch.ones(len(q), len(k), dtype=torch.bool, device=DEVICE).tril(len(k) - len(q))
    q, k, v = (one.double().transpose(0, 1) for one in (q, k, v))
    return functional.scaled_dot_product_attention(q, k, v, mask, enable_gqa=True).transpose(0, 1)


def step(q, k, v, pool, slots, *tables):
    andesite.append_kv(k, v, pool[0], pool[1], slots)
    return andesite.paged_prefill(q, pool[0], pool[1], *tables, causal=True, window=(None, 0))


def chunks(q, k, v, pool, *cuts):
    """The arguments of each step, and its exact result."""
    slots = ends(*(page * PAGE + place for page in PAGES for place in range(PAGE)))
    for start, end in zip((0, *cuts), cuts, strict=False):
        q_now, k_now, v_now, own = (one[start:end].clone() for one in (q, k, v, slots))
        tables = ends(0, end - start), ends(PAGES), ends(end)
        yield (q_now, k_now, v_now, pool, own, *tables), exact(q_now, k[:end], v[:end])


def prompt():
    pool = torch.full((2, len(PAGES), PAGE, 2, 8), torch.nan, dtype=torch.float16, device=DEVICE)
    return half(15, 6, 8), half(15, 2, 8), half(15, 2, 8), pool


@pytest.mark.parametrize(
    "backend", ["aot_eager", pytest.param("inductor", marks=pytest.mark.standard)]
)
def test_one_compiled_graph_serves_every_chunk(backend):
    compiled = torch.compile(step, backend=backend, fullgraph=True, dynamic=True)
    for index, (arguments, expected) in enumerate(chunks(*prompt(), 5, 12, 15)):
        with torch.compiler.set_stance("fail_on_recompile" if index else "default"):
            assert_matches(compiled(*arguments), expected)


@pytest.mark.standard
@pytest.mark.parametrize("views", ["made inside", "passed in", "of a symbolic layer"])
def test_inductor_writes_views_of_one_pool_where_they_lie(views):
    def append(k, v, slots, pool, layer, *caches):
        own = pool[:, 1 if views == "made inside" else layer]
        andesite.append_kv(k, v, *(caches or own), slots)

    compiled = torch.compile(append, fullgraph=True, dynamic=True)
    k, v, pool = half(3, 1, 8), half(3, 1, 8), half(2, 5, 6, 7, 1, 8)
    expected = pool.clone()
    if views == "passed in" and torch.__version__ < "2.13":
        with pytest.raises(RuntimeError, match="`k_cache` shares its storage with another input"):
            compiled(k, v, ends(9, 0, 41), pool, 2, *pool[:, 2])
        return
    for layer in (2, 3):
        for function, own in ((compiled, pool), (append, expected)):
            caches = own[:, layer] if views == "passed in" else ()
            function(k, v, ends(9, 0, 41), own, layer, *caches)
        assert torch.equal(pool, expected)


@pytest.mark.standard
def test_an_exported_program_writes_the_cache():
    class Layer(torch.nn.Module):
        forward = staticmethod(step)

    steps = list(chunks(*prompt(), 5, 10))
    layer = torch.export.export(Layer(), steps[0][0]).module()
    for arguments, expected in steps:
        assert_matches(layer(*arguments), expected)


def arguments(grad=False):
    return half(5, 2, 16, grad=grad), half(2, 4, 1, 16), half(2, 4, 1, 8), ends(1, 4), ends([1, 0])


def test_every_keyword_reaches_the_operator():
    q, k, v, offsets, table = arguments()
    k, v = (cache.to(torch.float8_e4m3fn) for cache in (k, v))
    keywords = {"kv_indptr": ends(0, 2), "last_page_lens": ends(3), "scale": 0.5, "soft_cap": 3}
    keywords |= {"window": [1, 1], "diagonal": "top_left", "sink_keys": 1, "sinks": random(2)}
    keywords |= {"bias": random(7), "k_descale": 0.5, "v_descale": random(2, 1).abs()}
    keywords |= {"return_lse": True, "check": True, "split_k": 2}
    results = []
    for queries in q, q.clone().requires_grad_():
        out = torch.full((5, 2, 8), 7.0, device=DEVICE)
        returned, lse = andesite.paged_prefill(
            queries, k, v, offsets, table[0], out=out, **keywords
        )
        assert returned is out
        results.append((out.detach(), lse[:, 1:4].detach()))
    torch.testing.assert_close(*results, rtol=0, atol=0)


def test_a_gradient_is_refused():
    result = andesite.paged_prefill(*arguments(grad=True), ends(7))
    with pytest.raises(NotImplementedError, match="andesite::paged_prefill has no derivative"):
        result.sum().backward()


def test_keys_that_need_a_gradient_are_stored_as_constants():
    k, caches = half(1, 1, 8, grad=True), half(2, 1, 1, 1, 8)
    andesite.append_kv(k, -k, *caches, ends(0))
    assert not caches.requires_grad
    assert torch.equal(caches, torch.stack([k, -k])[:, None])


def test_caches_that_overlap_or_need_a_gradient_are_refused():
    k, cache, trained = half(1, 1, 8), half(1, 1, 1, 8), half(1, 1, 1, 8, grad=True)
    with pytest.raises(ValueError, match=r"_cache.* overlaps .*_cache"):
        andesite.append_kv(k, k, cache, cache, ends(0))
    with pytest.raises(ValueError, match="`v_cache` needs a gradient"):
        andesite.append_kv(k, k, cache, trained, ends(0))
    with torch.no_grad():
        andesite.append_kv(k, k, cache, trained, ends(0))
    assert torch.equal(trained[0], k)


def test_meta_tensors_give_shapes_and_types():
    given = [one.to("meta") for one in (*arguments(), ends(7))]
    out, lse = andesite.paged_prefill(*given, return_lse=True, out_dtype="bfloat16")
    assert (out.shape, out.dtype) == ((5, 2, 8), torch.bfloat16)
    assert (lse.shape, lse.dtype) == ((2, 5), torch.float32)
    with pytest.raises(ValueError, match="on one device"):
        andesite.append_kv(half(1, 1, 16), half(1, 1, 8), *given[1:3], ends(0))


@pytest.mark.parametrize(
    ("error", "message", "keywords"),
    [
        (TypeError, "`scale` must be a number", {"scale": "1"}),
        (TypeError, "`window` must be a pair", {"window": 3}),
        (TypeError, "`causal` is 'top_left'", {"causal": "top_left"}),
        (ValueError, "`diagonal` is 'left'", {"diagonal": "left"}),
        (TypeError, "`sinks` must be a tensor", {"sinks": [0.0, 0.0]}),
    ],
)
def test_bad_arguments_with_autograd(error, message, keywords):
    with pytest.raises(error, match=message):
        andesite.paged_prefill(*arguments(grad=True), ends(7), **keywords)
