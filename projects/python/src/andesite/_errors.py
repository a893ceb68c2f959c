"""The package's own exceptions. Wrong arguments raise ValueError or TypeError."""


class Error(RuntimeError):
    """The library, a kernel pack or the GPU runtime is missing, or has failed."""

    __module__ = "andesite"


class UnsupportedError(Error, ValueError):
    """The call is sound, but no kernel here serves it."""

    __module__ = "andesite"
