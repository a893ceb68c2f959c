"""GPU matrix products, convolutions, reductions, scans and sorts, on tensors and other arrays.

Importing needs no GPU, and loads neither the library nor PyTorch.
"""

import importlib
from typing import TYPE_CHECKING

from andesite import epilogue
from andesite._conv import conv, conv_backward_data, conv_backward_weight
from andesite._device_array import DeviceArray
from andesite._errors import Error, UnsupportedError
from andesite._explain import describe, explain, kernels
from andesite._gemm import gemm, grouped_gemm
from andesite._primitives import reduce, scan, sort
from andesite._quantize import quantize

__all__ = [
    "DeviceArray",
    "Error",
    "UnsupportedError",
    "conv",
    "conv_backward_data",
    "conv_backward_weight",
    "describe",
    "epilogue",
    "explain",
    "gemm",
    "grouped_gemm",
    "kernels",
    "quantize",
    "reduce",
    "scan",
    "sort",
]

__version__: str

# Type checkers would otherwise accept every misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name):
        if name == "__version__":
            return importlib.import_module("andesite._library").version()
        if name == "torch":
            return importlib.import_module("andesite.torch")
        raise AttributeError(f"module 'andesite' has no attribute '{name}'")
