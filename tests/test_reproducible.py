"""A second checkout is served by ccache, and installs the same files."""

import re

from support import files_below, run, second_checkout


def test_second_checkout_hits_the_cache_and_gives_the_same_files(tmp_path):
    log = tmp_path / "ccache.log"
    installed = []
    for name, env in (("first", {}), ("deeper/down/second", {"CCACHE_STATSLOG": log})):
        _, tree = second_checkout(tmp_path / name, env)
        run("cmake", "--install", tree, "--prefix", tree / "prefix")
        installed.append(files_below(tree / "prefix"))

    first, second = installed
    assert [name for name in first | second if first.get(name) != second.get(name)] == []
    compiles = len(re.findall(r"^# ", log.read_text(), re.MULTILINE))
    hits = len(re.findall(r"^(direct|preprocessed)_cache_hit$", log.read_text(), re.MULTILINE))
    assert hits >= 0.95 * compiles > 0
