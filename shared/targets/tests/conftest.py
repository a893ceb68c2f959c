import os
import subprocess

import pytest

import andesite_targets
from andesite_targets import TargetError


class PythonParser:
    def target(self, text):
        target = andesite_targets.parse_target_id(text)
        return [str(target), target.slug]

    def device(self, text):
        return str(andesite_targets.parse_device_name(text))

    def match(self, device_name, names):
        device = andesite_targets.parse_device_name(device_name)
        candidates = [andesite_targets.parse_target_id(name) for name in names]
        best = andesite_targets.best_match(candidates, device)
        runnable = [str(code) for code in candidates if andesite_targets.runs_on(code, device)]
        return best and str(best), runnable


class CppParser:
    """The same questions, put to probe.cpp."""

    def __init__(self, process):
        self._process = process

    def _ask(self, *fields):
        print(*fields, sep="\t", file=self._process.stdin, flush=True)
        status, *answer = self._process.stdout.readline().rstrip("\n").split("\t")
        if status == "error":
            raise TargetError(*answer)
        assert status == "ok"
        return answer

    def target(self, text):
        return self._ask("target", text)

    def device(self, text):
        return self._ask("device", text)[0]

    def match(self, device_name, names):
        best, *runnable = self._ask("match", device_name, *names)
        return best or None, runnable


@pytest.fixture(scope="session")
def python_parser():
    return PythonParser()


@pytest.fixture(scope="session")
def cpp_parser():
    probe = os.environ["ANDESITE_TARGETS_PROBE"]
    pipe = subprocess.PIPE
    with subprocess.Popen([probe], stdin=pipe, stdout=pipe, encoding="utf-8") as process:
        yield CppParser(process)


@pytest.fixture(params=["python_parser", "cpp_parser"])
def parser(request):
    return request.getfixturevalue(request.param)
