"""Running the installer in this process, and comparing trees byte for byte."""

import io
import json
import os
import stat
import tomllib
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

from agentkit.cli.main import run
from tests.support.repository import Result

AGDA_PROJECT = {"lib.agda-lib": "include: .\n", "Makefile": "check:\n\ttrue\n"}
ALL_CLIENTS = [f"--agent={name}" for name in ("claude", "codex", "gemini", "opencode")]
SKILL = "running-the-gate"


def cli(repo, *arguments, expect=0, cwd=".", env=None):
    """Like `repo.agentkit`, without the cost of starting Python."""
    out, err = io.StringIO(), io.StringIO()
    with (
        chdir(repo.root / cwd),
        patch.dict(os.environ, env or {}),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        code = run([str(argument) for argument in arguments])
    result = Result(arguments, code, out.getvalue(), err.getvalue())
    assert expect in (None, code), f"exit {code}:\n{result.output}"
    return result


def init(repo, *arguments, expect=0):
    return cli(repo, "init", "--yes", *arguments, expect=expect)


def uninstall(repo, expect=0):
    return cli(repo, "uninstall", "--yes", expect=expect)


def snapshot(*roots):
    """Every file, folder and link with its mode; of git's folder, all that an install may touch."""
    found = {}
    for root in roots:
        for folder, folders, files in os.walk(root):
            if Path(folder).name == ".git":
                folders[:] = [name for name in folders if name in ("hooks", "info", "agentkit")]
                files = [name for name in files if name == "config"]
            for path in (Path(folder, name) for name in (*folders, *files)):
                mode = path.lstat().st_mode
                content = path.read_bytes() if stat.S_ISREG(mode) else None
                found[str(path)] = (mode, path.readlink() if stat.S_ISLNK(mode) else content)
    return found


def load(repo, name):
    text = repo.read(name).removeprefix("\ufeff")
    return tomllib.loads(text) if name.endswith(".toml") else json.loads(text)


def script(repo, name, text):
    repo.write({name: text})
    (repo.root / name).chmod(0o755)


def user_skill(name, body="Mine.\n"):
    return f"---\nname: {name}\ndescription: A skill of the user's. Use it in tests.\n---\n{body}"
