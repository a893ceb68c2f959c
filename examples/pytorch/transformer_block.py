"""Compiles an ordinary transformer block, and shows by a profile which kernels ran.

python transformer_block.py               every matrix product goes to Andesite
python transformer_block.py --compete     Andesite races PyTorch's own kernels for each
andesite-sim --target gfx942 -- python transformer_block.py
"""

import argparse
import copy
import sys

import torch
from torch import nn
from torch.nn import functional

import andesite.torch

ON_GPU = torch.cuda.is_available()
DEVICE = "cuda" if ON_GPU else "cpu"
BATCH, TOKENS, WIDTH, HEADS = (8, 512, 1024, 8) if ON_GPU else (2, 16, 64, 2)


class Block(nn.Module):
    """Nothing in it knows of Andesite."""

    def __init__(self) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(WIDTH)
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.projection = nn.Linear(WIDTH, WIDTH, bias=False)
        self.mlp = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH)
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        qkv = self.qkv(self.attention_norm(x)).unflatten(-1, (3, HEADS, -1))
        q, k, v = qkv.permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + self.projection(attended.transpose(1, 2).flatten(2))
        return x + self.mlp(x)


def error(result: torch.Tensor, exact: torch.Tensor) -> float:
    return float((result.double() - exact).norm() / exact.norm())


@torch.no_grad()
def main() -> int:
    parser = argparse.ArgumentParser(description="Compiles and profiles a transformer block.")
    parser.add_argument("--compete", action="store_true", help="keep ATen's and Triton's kernels")
    compete = parser.parse_args().compete

    torch.manual_seed(0)
    block = Block().to(DEVICE, torch.bfloat16)
    x = torch.randn(BATCH, TOKENS, WIDTH, device=DEVICE, dtype=torch.bfloat16)

    andesite.torch.enable_inductor()
    backends = "ATEN,TRITON,ANDESITE" if compete else "ANDESITE"
    options = {"max_autotune_gemm": True, "max_autotune_gemm_backends": backends}
    compiled = torch.compile(block, options=options, fullgraph=True)
    compiled(x)

    with torch.profiler.profile() as profile:
        result = compiled(x)
        if ON_GPU:
            torch.cuda.synchronize()
    events = profile.key_averages()
    order = "self_device_time_total" if ON_GPU else "self_cpu_time_total"
    print(events.table(sort_by=order, row_limit=16, max_name_column_width=70))
    products = sum(event.count for event in events if event.key.startswith("andesite::"))
    print(f"Andesite ran {products} of the block's 4 matrix products")

    # Both round to bf16, at different places. So each is measured against float64.
    exact = copy.deepcopy(block).double()(x.double())
    ours, eager = error(result, exact), error(block(x), exact)
    print(f"relative error: {ours:.2e} compiled, {eager:.2e} in eager PyTorch")
    return 0 if ours <= 1.25 * eager and (compete or products == 4) else 1


if __name__ == "__main__":
    sys.exit(main())
