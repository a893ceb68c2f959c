"""An fp8 mixture-of-experts layer, from the router's top-k ids to its output.

The host never learns how many tokens an expert has, so one captured graph serves any routing.

python mixture_of_experts.py
andesite-sim --target gfx942 -- python mixture_of_experts.py
"""

import sys

import torch
from torch import Tensor
from torch.nn import functional

import andesite
from andesite import epilogue

ON_GPU = torch.cuda.is_available()
DEVICE = "cuda" if ON_GPU else "cpu"
TOKENS, WIDTH, HIDDEN, EXPERTS, TOP_K = (2048, 2048, 768, 32, 4) if ON_GPU else (24, 64, 128, 6, 2)
# Every GPU takes both encodings. gfx942 is faster with torch.float8_e4m3fnuz.
FP8 = torch.float8_e4m3fn
# E4M3 keeps 3 bits of fraction. Two inputs and three weights are rounded to it.
TOLERANCE = 0.08


class Experts:
    """One matrix [outputs, inputs] for each expert, with a scale for each of its outputs."""

    def __init__(self, weights: Tensor) -> None:
        values, scales = andesite.quantize(weights, FP8)
        self.values, self.scales = values.mT, scales.mT

    def __call__(self, rows: tuple[Tensor, Tensor], ends: Tensor, *ops: epilogue.Op) -> Tensor:
        values, scales = rows
        return andesite.grouped_gemm(
            values, self.values, ends, scale_a=scales, scale_b=self.scales, epilogue=ops
        )


class Layer:
    def __init__(self, gate: Tensor, up: Tensor, down: Tensor) -> None:
        self.gate, self.up, self.down = Experts(gate), Experts(up), Experts(down)

    def __call__(self, x: Tensor, ids: Tensor, weights: Tensor) -> Tensor:
        # A slot is one choice of one token. Sorting the slots gives each expert a run of rows.
        experts, slots = andesite.sort(ids.flatten(), torch.arange(ids.numel(), device=DEVICE))
        every_expert = torch.arange(EXPERTS, device=DEVICE)
        ends = torch.searchsorted(experts, every_expert, right=True, out_int32=True)

        rows = andesite.quantize(x[slots // TOP_K], FP8)
        hidden = self.gate(rows, ends, epilogue.silu(), epilogue.multiply(self.up(rows, ends)))
        weighted = epilogue.multiply(weights.flatten()[slots, None])
        outputs = self.down(andesite.quantize(hidden, FP8), ends, weighted)

        by_slot = torch.empty_like(outputs).index_copy_(0, slots, outputs)
        return by_slot.view(TOKENS, TOP_K, WIDTH).sum(1)


def reference(x: Tensor, ids: Tensor, weights: Tensor, matrices: list[Tensor]) -> Tensor:
    """Expert by expert, in float32, from the weights before quantizing."""
    y = torch.zeros(TOKENS, WIDTH, device=DEVICE)
    for expert in range(EXPERTS):
        gate, up, down = (matrix[expert].float() for matrix in matrices)
        tokens, choices = torch.where(ids == expert)
        rows = x[tokens].float()
        hidden = functional.silu(rows @ gate.T) * (rows @ up.T)
        y[tokens] += weights[tokens, choices, None] * (hidden @ down.T)
    return y


def route(idle: int) -> tuple[Tensor, Tensor]:
    """Random top-k ids and their weights. One expert gets no token."""
    logits = torch.randn(TOKENS, EXPERTS, device=DEVICE)
    logits[:, idle] = -torch.inf
    best, ids = logits.topk(TOP_K)
    return ids, best.softmax(1)


def main() -> int:
    torch.manual_seed(0)
    matrices = [
        torch.randn(EXPERTS, outputs, inputs, device=DEVICE, dtype=torch.bfloat16) / inputs**0.5
        for outputs, inputs in ((HIDDEN, WIDTH), (HIDDEN, WIDTH), (WIDTH, HIDDEN))
    ]
    layer = Layer(*matrices)
    x = torch.randn(TOKENS, WIDTH, device=DEVICE, dtype=torch.bfloat16)
    ids, weights = route(idle=1)

    def matches(name: str, y: Tensor) -> bool:
        expected = reference(x, ids, weights, matrices)
        error = float((y - expected).norm() / expected.norm())
        print(f"{name}: {TOKENS} tokens, {EXPERTS} experts, relative error {error:.3f}")
        return error < TOLERANCE

    passed = matches("eager", layer(x, ids, weights))
    if ON_GPU:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            y = layer(x, ids, weights)
        ids[:], weights[:] = route(idle=0)
        graph.replay()
        passed &= matches("graph, replayed with other ids", y)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
