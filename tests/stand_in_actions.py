"""Stand-ins for GitHub's artifact and cache actions, for a run of `act` that has no network.

They keep to the limits of the real ones, which act does not know: names are unique and plain,
modes are lost, and dotfiles are dropped. Usage: stand_in_actions.py STORE ACTION
"""

import json
import os
import re
import shutil
import sys
from pathlib import Path
from urllib.parse import quote

# Each action's inputs, with their defaults.
INPUTS = {
    "upload-artifact": {
        "name": "artifact",
        "path": "",
        "if-no-files-found": "warn",
        "overwrite": "false",
        "retention-days": "",
    },
    "download-artifact": {"name": "", "pattern": "*", "path": "."},
    "cache/restore": {"path": "", "key": "", "restore-keys": ""},
    "cache/save": {"path": "", "key": ""},
}
FORBIDDEN = re.compile(r'[:"<>|*?\r\n]')


def act(event, cache):
    """The command that runs a repository's ci.yml on this machine."""
    # act connects a socket to a public address when it starts, so it gets a network of its own.
    command = [
        "env",
        "ACT_DISABLE_VERSION_CHECK=1",
        "unshare",
        "-n" if os.geteuid() == 0 else "-cn",
    ]
    command += [os.environ.get("ANDESITE_ACT", "act"), event]
    command += ["-W", ".github/workflows/ci.yml", "-P", "ubuntu-latest=-self-hosted"]
    command += ["--action-offline-mode", "--no-cache-server", "--container-daemon-socket", "-"]
    command += ["--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"]
    return [*command, "--action-cache-path", cache]


def write_actions(folder, store):
    """Returns the options that lead act to them."""
    for action, inputs in INPUTS.items():
        step = {
            "shell": "bash",
            "run": f'"{sys.executable}" "{__file__}" "{store}" {action}',
            "env": {"INPUTS": "${{ toJSON(inputs) }}"},
        }
        definition = {
            "name": action,
            "inputs": {name: {"default": default} for name, default in inputs.items()},
            "runs": {"using": "composite", "steps": [step]},
        }
        if action == "cache/restore":
            definition["outputs"] = {"cache-primary-key": {"value": "${{ inputs.key }}"}}
        (folder / action).mkdir(parents=True)
        (folder / action / "action.yml").write_text(json.dumps(definition))
    names = {action.partition("/")[0] for action in INPUTS}
    return [f"--local-repository=actions/{name}@v4={folder / name}" for name in names]


def upload_artifact(store, inputs):
    source, artifact = Path(inputs["path"]), store / "artifacts" / inputs["name"]
    assert not re.search(rf"[/\\]|{FORBIDDEN.pattern}", inputs["name"]), "a forbidden name"
    assert inputs["overwrite"] == "true" or not artifact.exists(), "the name is taken"
    names = [file.relative_to(source) for file in source.rglob("*") if file.is_file()]
    names = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    assert names or inputs["if-no-files-found"] != "error", f"no file in {source}"
    shutil.rmtree(artifact, ignore_errors=True)
    for name in names:
        assert not FORBIDDEN.search(str(name)), f"a forbidden path: {name}"
        (artifact / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, artifact / name)


def download_artifact(store, inputs):
    if inputs["name"]:
        shutil.copytree(store / "artifacts" / inputs["name"], inputs["path"], dirs_exist_ok=True)
        return
    for artifact in (store / "artifacts").glob(inputs["pattern"]):
        shutil.copytree(artifact, Path(inputs["path"], artifact.name), dirs_exist_ok=True)


def cache_restore(store, inputs):
    for key in [inputs["key"], *inputs["restore-keys"].splitlines()]:
        if entries := list((store / "caches").glob(f"{quote(key, safe='')}*")):
            shutil.copytree(max(entries, key=os.path.getmtime), ".", dirs_exist_ok=True)
            return


def cache_save(store, inputs):
    assert re.fullmatch("[^,]{1,512}", inputs["key"]), "a forbidden key"
    entry = store / "caches" / quote(inputs["key"], safe="")
    # An entry never changes. The home folder is the tester's own here, and is left alone.
    for path in [] if entry.exists() else inputs["path"].splitlines():
        if not path.startswith("~") and Path(path).exists():
            shutil.copytree(path, entry / path)


if __name__ == "__main__":
    action = globals()[re.sub("[-/]", "_", sys.argv[2])]
    action(Path(sys.argv[1]), json.loads(os.environ["INPUTS"]))
