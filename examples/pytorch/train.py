"""Trains a small gated network through Andesite's operators, beside a twin in plain PyTorch.

python train.py [--compile]
andesite-sim --target gfx942 -- python train.py
"""

import argparse
import sys
from collections.abc import Callable

import torch
from torch import nn
from torch.nn import functional

import andesite
from andesite import epilogue

ON_GPU = torch.cuda.is_available()
DEVICE = "cuda" if ON_GPU else "cpu"
SAMPLES, WIDTH, CLASSES, STEPS = (4096, 256, 16, 100) if ON_GPU else (64, 16, 4, 20)


class Plain(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gate = nn.Linear(WIDTH, 2 * WIDTH)
        self.up = nn.Linear(WIDTH, 2 * WIDTH)
        self.down = nn.Linear(2 * WIDTH, WIDTH)
        self.head = nn.Linear(WIDTH, CLASSES)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        hidden = functional.silu(self.gate(x)) * self.up(x)
        return self.head(x + self.down(hidden))


def linear(x: torch.Tensor, layer: nn.Linear, *ops: epilogue.Op) -> torch.Tensor:
    return andesite.gemm(x, layer.weight.T, bias=layer.bias, epilogue=ops)


class Fused(Plain):
    """The same network, with the activation, the gate and the residual inside the products."""

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        hidden = linear(x, self.gate, epilogue.silu(), epilogue.multiply(linear(x, self.up)))
        return linear(linear(hidden, self.down, epilogue.add(x)), self.head)


def train(make: Callable[[], nn.Module], compiled: bool) -> list[float]:
    torch.manual_seed(0)
    x = torch.randn(SAMPLES, WIDTH, device=DEVICE)
    labels = (x @ torch.randn(WIDTH, CLASSES, device=DEVICE)).argmax(1)
    model = make().to(DEVICE)
    if compiled:
        model.compile(fullgraph=True)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.2, momentum=0.9)
    losses = []
    for _ in range(STEPS):
        loss = functional.cross_entropy(model(x), labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


def main() -> int:
    parser = argparse.ArgumentParser(description="Trains a small network.")
    parser.add_argument("--compile", action="store_true", help="use torch.compile")
    ours, plain = train(Fused, parser.parse_args().compile), train(Plain, compiled=False)
    print("step  Andesite   PyTorch")
    for step in (*range(0, STEPS, STEPS // 5), STEPS - 1):
        print(f"{step:4}  {ours[step]:8.5f}  {plain[step]:8.5f}")
    gap = max(abs(one - other) for one, other in zip(ours, plain, strict=True))
    print(f"the losses differ by at most {gap:.1e}")
    return 0 if gap < 1e-4 and ours[-1] < ours[0] / 10 else 1


if __name__ == "__main__":
    sys.exit(main())
