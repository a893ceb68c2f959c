"""launch.py OBJECT KERNEL SIZE OFFSET BYTES [freed]: a HIP program that runs one of kernels.hip.

Memory starts as 0, 1, 2 and so on. The program prints what the kernel left of its first 256 bytes.
"""

import ctypes
import sys
from pathlib import Path

HIP = ctypes.CDLL("libamdhip64.so.7")
TO_DEVICE, TO_HOST = 1, 2


def call(name: str, *arguments: object) -> None:
    if status := getattr(HIP, name)(*arguments):
        sys.exit(f"{name} returned {status}")


def made_by(name: str, *arguments: object) -> ctypes.c_void_p:
    handle = ctypes.c_void_p()
    call(name, ctypes.byref(handle), *arguments)
    return handle


def main(path: str, symbol: str, size: int, offset: int, count: int, *, freed: bool) -> None:
    image = Path(path).read_bytes()
    kernel = made_by("hipModuleGetFunction", made_by("hipModuleLoadData", image), symbol.encode())
    memory = made_by("hipMalloc", ctypes.c_size_t(size))
    contents = ctypes.create_string_buffer(bytes(range(min(size, 256))), min(size, 256))
    length = ctypes.c_size_t(len(contents))
    call("hipMemcpy", memory, contents, length, TO_DEVICE)
    if freed:
        call("hipFree", memory)
    # This would take the place of a freed allocation, if anything could.
    spare = made_by("hipMalloc", ctypes.c_size_t(256))

    arguments = (ctypes.c_int64 * 4)(memory.value, spare.value, offset, count)
    parameters = (ctypes.c_void_p * 1)(ctypes.addressof(arguments))
    call("hipModuleLaunchKernel", kernel, 1, 1, 1, 128, 1, 1, 0, None, parameters, None)
    call("hipDeviceSynchronize")
    call("hipMemcpy", contents, memory, length, TO_HOST)
    sys.stdout.write(contents.raw.hex())


if __name__ == "__main__":
    size, offset, count = map(int, sys.argv[3:6])
    main(sys.argv[1], sys.argv[2], size, offset, count, freed="freed" in sys.argv[6:])
