"""Compressed bundles, in each version and with each method that clang has written."""

import hashlib
import os
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

SIMULATOR = os.environ["ANDESITE_TEST_SIMULATOR"]
PLAIN = Path(os.environ["ANDESITE_TEST_BUNDLE"]).read_bytes()
COMPRESSED = Path(os.environ["ANDESITE_TEST_COMPRESSED_BUNDLE"]).read_bytes()

# Loads each file, and prints the status of finding a kernel in it.
LOAD = """
import ctypes, sys
hip = ctypes.CDLL("libamdhip64.so")
for path in sys.argv[1:]:
    module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
    print(hip.hipModuleLoad(ctypes.byref(module), path.encode())
          or hip.hipModuleGetFunction(ctypes.byref(kernel), module, b"compute"))
"""


def bundle(version, method):
    if method == "zlib":
        code, size, digest = 0, len(PLAIN), hashlib.md5(PLAIN).digest()[:8]
        stream = zlib.compress(PLAIN)
    else:
        _, own_version, code, total, size, digest = struct.unpack_from("<4sHHQQ8s", COMPRESSED)
        assert (own_version, code) == (3, 1)
        stream = COMPRESSED[32:total]
    sizes = {
        1: struct.pack("<I", size),
        2: struct.pack("<II", 24 + len(stream), size),
        3: struct.pack("<QQ", 32 + len(stream), size),
    }
    return b"CCOB" + struct.pack("<HH", version, code) + sizes[version] + digest + stream


def statuses(folder, *images):
    paths = [folder / f"{index}.bundle" for index in range(len(images))]
    for path, image in zip(paths, images):
        if image is not None:
            path.write_bytes(image)
    command = [SIMULATOR, "--target", "gfx1201", "--", sys.executable, "-S", "-c", LOAD, *paths]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return [int(status) for status in done.stdout.split()]


@pytest.mark.parametrize("method", ["zlib", "zstd"])
@pytest.mark.parametrize("version", [1, 2, 3])
def test_loads_a_whole_bundle_and_refuses_a_damaged_one(version, method, tmp_path):
    whole = bundle(version, method)
    middle = len(whole) // 2
    changed = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    images = [whole, whole + bytes(range(200)), whole[:-1], whole[:middle], whole[:21], changed]
    assert statuses(tmp_path, *images) == [0, 0, 200, 200, 200, 200]


def test_refuses_a_later_version_and_files_without_one(tmp_path):
    later = COMPRESSED[:4] + b"\4" + COMPRESSED[5:]
    assert statuses(tmp_path, later, b"", b"text\n", None) == [200, 200, 200, 301]
