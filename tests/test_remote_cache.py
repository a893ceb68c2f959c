"""Machines that share compiles through a real redis-server on loopback."""

import os
import signal
import socket
import subprocess
import time

import pytest

import small_project
from support import AMD_TARGET, build, configure, files_below


class Redis:
    def __init__(self, folder):
        program = os.environ["ANDESITE_TEST_REDIS_SERVER"]
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.url = f"redis://127.0.0.1:{port}"
        self._log = folder / "redis.log"
        self._log.touch()
        options = ["--bind", "127.0.0.1", "--port", str(port), "--save", "", "--logfile", self._log]
        self.process = subprocess.Popen([program, *options], cwd=folder)

    def wait_until_ready(self):
        while "Ready to accept connections" not in self._log.read_text():
            assert self.process.poll() is None, self._log.read_text()
            time.sleep(0.02)

    def stop(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def redis(tmp_path):
    server = Redis(tmp_path)
    try:
        server.wait_until_ready()
        yield server
    finally:
        server.stop()


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    """The same project on two machines, which keep it in different places."""
    top = tmp_path_factory.mktemp("machines")
    sources = [small_project.write(top / name) for name in ("first", "the second/one")]
    for source in sources:
        configure(source, source / "build", GPU_TARGETS=AMD_TARGET)
    return [source / "build" for source in sources]


def build_with_empty_cache(tree, cache, store):
    """Returns what was built, and ccache's record of each compile."""
    build(tree, "clean")
    log = cache.with_suffix(".log")
    build(tree, env={"CCACHE_DIR": cache, "CCACHE_STATSLOG": log, "CCACHE_REMOTE_STORAGE": store})
    built = files_below(tree / "bin") | files_below(tree / "libexec")
    assert len(built) == small_project.COMPILES
    return built, log


def test_one_machine_gets_what_another_compiled(redis, trees, tmp_path):
    store = f"{redis.url}|connect-timeout=10000"  # a busy machine can miss the default
    first, log = build_with_empty_cache(trees[0], tmp_path / "first", store)
    assert small_project.cache_hits(log) == 0
    second, log = build_with_empty_cache(trees[1], tmp_path / "second", f"{store}|read-only")
    assert small_project.cache_hits(log) == small_project.COMPILES
    assert second == first


@pytest.mark.parametrize(
    "fail",
    [Redis.stop, lambda redis: redis.process.send_signal(signal.SIGSTOP)],
    ids=["down", "hung"],
)
def test_store_that_fails_only_costs_time(redis, trees, tmp_path, fail):
    expected, _ = build_with_empty_cache(trees[0], tmp_path / "first", redis.url)
    fail(redis)
    store = f"{redis.url}|operation-timeout=200"
    built, log = build_with_empty_cache(trees[1], tmp_path / "second", store)
    assert built == expected
    assert small_project.cache_hits(log) == 0
    assert {"remote_storage_error", "remote_storage_timeout"} & set(log.read_text().split())
