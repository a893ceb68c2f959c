"""Whatever goes wrong, the old installation keeps working."""

import errno
import functools
import http.server
import itertools
import os
import resource
import shutil
import signal
import sys
import tarfile
import threading

import pytest

from andesite_forge.errors import ForgeError
from andesite_forge.installing import sources
from andesite_forge.installing.install import install
from releases import entry, packs_in, publish, readable, snapshot

PACK = "andesite-device-gfx942-2.0.0.tar"
CHANGES = {"os.link", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.symlink"}


@pytest.fixture
def newer(tmp_path, source, prefix):
    """An upgrade for the prefix, which holds the earlier release."""
    install([str(source)], prefix, targets="gfx942")
    return publish(tmp_path / "newer", version="2.0.0")


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves tmp_path on the loopback address. `server.fault` says how it mistreats PACK."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.path.startswith("/latest/"):
                self.send_response(302)
                self.send_header("Location", self.path.replace("/latest/", "/newer/"))
                self.end_headers()
            else:
                super().do_GET()

        def copyfile(self, file, connection):
            fault = httpd.fault if self.path.endswith(PACK) else None
            connection.write(file.read(100 if fault else -1))
            if fault == "stall":
                finished.wait()

    finished = threading.Event()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(Handler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as httpd:
        httpd.fault, httpd.url = None, f"http://127.0.0.1:{httpd.server_port}"
        threading.Thread(target=httpd.serve_forever, args=[0.01]).start()
        yield httpd
        finished.set()
        httpd.shutdown()


@pytest.mark.parametrize("path", ["newer", "newer/", "newer/index.json", "latest"])
def test_upgrade_from_a_url(server, newer, prefix, path):
    install([f"{server.url}/{path}"], prefix, targets="gfx1100")
    assert packs_in(prefix) == ["gfx1100", "gfx942"]
    assert (prefix / "bin/andesite").read_text().startswith("2.0.0")


def test_failed_download_is_named(server, newer, refused, monkeypatch):
    refused(f"{server.url}/nowhere", None, "nowhere/index.json: HTTP Error 404")
    server.fault = "cut"
    refused(f"{server.url}/newer", None, f"{PACK} was cut short: it gave 100 of")
    server.fault = "stall"
    monkeypatch.setattr(sources, "PATIENCE_SECONDS", 2)
    refused(f"{server.url}/newer", None, f"{PACK}: timed out")


def test_damaged_or_missing_package_is_refused(newer, refused):
    whole = (newer / PACK).read_bytes()
    (newer / PACK).write_bytes(whole[:-1] + b"!")
    refused(newer, None, f"{PACK} is damaged, or from another build")
    (newer / PACK).write_bytes(whole + b"!")
    refused(newer, None, f"{PACK} is damaged: it has more than")
    (newer / PACK).unlink()
    refused(newer, None, f"{PACK}: No such file")


def test_package_that_is_no_archive_is_refused(tmp_path, refused):
    refused(publish(tmp_path / "cut", cut=515), "gfx942", "not a readable archive")


@pytest.mark.parametrize(
    ("name", "kind", "link", "says"),
    [
        ("../../../escaped", tarfile.REGTYPE, "", "outside the prefix"),
        ("{tmp}/escaped", tarfile.REGTYPE, "", "outside the prefix"),
        ("lib/out", tarfile.SYMTYPE, "{tmp}", "outside its folder"),
        ("lib/out", tarfile.SYMTYPE, "../..", "outside its folder"),
        ("lib/hard", tarfile.LNKTYPE, "bin/andesite", "not a file, a folder or"),
        ("lib/pipe", tarfile.FIFOTYPE, "", "not a file, a folder or"),
        ("./bin/andesite", tarfile.REGTYPE, "", "collides with 'bin/andesite'"),
        ("bin", tarfile.SYMTYPE, "lib", "collides with 'bin'"),
        ("share/andesite/installed.json", tarfile.REGTYPE, "", "of the installer"),
        (".andesite-update/current", tarfile.REGTYPE, "", "of the installer"),
    ],
)
def test_unsafe_entry_is_refused(tmp_path, newer, refused, name, kind, link, says):
    member = entry(name.format(tmp=tmp_path), kind, link.format(tmp=tmp_path))
    refused(publish(tmp_path / "bad", ["gfx942"], "2.0.0", extra=[member]), None, says)


def upgrade_in_a_child(newer, prefix, prepare):
    """The exit code: 0 if it worked, 1 for a ForgeError, or minus the signal."""
    if not (child := os.fork()):
        status = 2
        try:
            prepare()
            install([str(newer)], prefix, targets="gfx942:xnack+")
            status = 0
        except ForgeError:
            status = 1
        finally:
            os._exit(status)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def run_out_of_space():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def strike(fault, at):
    """Has the fault strike just before a given change to the file system."""
    count = itertools.count()

    def watch(event, arguments):
        if event in CHANGES and "downloads" not in str(arguments) and next(count) == at:
            fault()

    sys.addaudithook(watch)


@pytest.mark.parametrize("fault", [die, run_out_of_space])
def test_fault_at_any_step_leaves_one_whole_installation(
    tmp_path, newer, prefix, monkeypatch, fault
):
    (tmp_path / "downloads").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "downloads"))
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    start = prefix.rename(tmp_path / "start")
    goal = shutil.copytree(start, tmp_path / "goal", symlinks=True)
    install([str(newer)], goal, targets="gfx942:xnack+")

    outcomes = []
    for step in range(1000):
        shutil.copytree(start, prefix, symlinks=True)
        status = upgrade_in_a_child(newer, prefix, functools.partial(strike, fault, step))
        assert readable(prefix) in (readable(start), readable(goal)), step
        outcomes.append(readable(prefix) == readable(goal))
        if fault is die:
            assert status in (0, -signal.SIGKILL)
        elif not outcomes[-1]:
            assert (status, snapshot(prefix)) == (1, snapshot(start)), step

        is_last = snapshot(prefix) == snapshot(goal) and status != 0
        install([str(newer)], prefix, targets="gfx942:xnack+")
        assert snapshot(prefix) == snapshot(goal), step
        shutil.rmtree(prefix)
        if is_last or (fault is die and status == 0) or outcomes[-40:] == [True] * 40:
            break
    assert outcomes.count(False) > 20
    assert outcomes.count(True) > 20


def test_disk_that_fills_while_writing(tmp_path, newer, prefix):
    def limit(size):
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    before = snapshot(tmp_path)
    assert upgrade_in_a_child(newer, prefix, functools.partial(limit, 1000)) == 1
    assert snapshot(tmp_path) == before


def test_prefix_on_several_file_systems_without_hard_links(newer, prefix, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))

    monkeypatch.setattr(os, "link", refuse)
    install([str(newer)], prefix)
    assert snapshot(prefix)["bin/andesite"].startswith(b"2.0.0")
    assert snapshot(prefix)["lib/libandesite.so.1"] == "libandesite.so.1.2.0.0"
    assert os.access(prefix / "bin/andesite", os.X_OK)
