"""launch.py CODE INPUTS CELLS BLOCK GROUPS: runs a random program, and writes out its results.

CODE is a code object for the GPU, or the host's shared object.
"""

import ctypes
import sys

CELL_BYTES = 16
TO_DEVICE, TO_HOST = 1, 2


def read(path):
    with open(path, "rb") as file:  # Importing pathlib would double the time.
        return file.read()


def on_gpu(code, inputs, results, cells, block, groups):
    hip = ctypes.CDLL("libamdhip64.so.7")

    def call(name, *arguments):
        if status := getattr(hip, name)(*arguments):
            sys.exit(f"{name} returned {status}")

    def made_by(name, *arguments):
        handle = ctypes.c_void_p()
        call(name, ctypes.byref(handle), *arguments)
        return handle

    def copy_of(data):
        address = made_by("hipMalloc", ctypes.c_size_t(len(data)))
        call("hipMemcpy", address, data, ctypes.c_size_t(len(data)), TO_DEVICE)
        return address

    image = read(code)
    kernel = made_by("hipModuleGetFunction", made_by("hipModuleLoadData", image), b"run")
    arguments = [copy_of(inputs), copy_of(results), ctypes.c_uint(cells), ctypes.c_uint(block)]
    pointers = (ctypes.c_void_p * len(arguments))(*map(ctypes.addressof, arguments))
    call("hipModuleLaunchKernel", kernel, groups, 1, 1, block, 1, 1, 0, None, pointers, None)
    call("hipMemcpy", results, arguments[1], ctypes.c_size_t(len(results)), TO_HOST)


def main(code, inputs, *shape):
    cells, block, groups = map(int, shape)
    data = read(inputs)
    inputs = ctypes.create_string_buffer(data, len(data))
    results = ctypes.create_string_buffer(cells * block * groups * CELL_BYTES)
    if code.endswith(".so"):
        ctypes.CDLL(code).run(inputs, results, cells, block, groups)
    else:
        on_gpu(code, inputs, results, cells, block, groups)
    sys.stdout.buffer.write(results)


if __name__ == "__main__":
    main(*sys.argv[1:])
