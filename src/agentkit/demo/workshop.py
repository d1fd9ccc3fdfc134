"""The demo's scratch repository, and the commands that are run in it."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import textwrap
from pathlib import Path

from agentkit.errors import AgentkitError
from agentkit.project.git import clean_environment
from agentkit.resources import shipped
from agentkit.runs.identity import SCRIPTED_VARIABLE, SESSION_VARIABLES
from agentkit.terminal import say
from agentkit.toolchain.launcher import UTF8_LOCALE


class Workshop:
    """A copy of the example library, with nothing of the user's git or agent settings."""

    def __init__(self, folder: Path | None) -> None:
        self.environment = _environment()
        for program in ("agda", "git", "make"):
            if not shutil.which(program, path=self.environment["PATH"]):
                raise AgentkitError(f"the demo needs `{program}` on PATH", _remedy(program))
        if folder and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise AgentkitError(f"{folder} is not an empty folder", "Name a new or empty one.")
        self.root = (folder or Path(tempfile.mkdtemp(prefix="agentkit-demo-"), "peano")).resolve()
        _copy_writable(shipped("examples") / "peano", self.root)

    def run(self, command: str, expect: int = 0, show: bool = True) -> str:
        """Run a command, and return its stdout. Any exit code but `expect` ends the demo."""
        done = subprocess.run(
            shlex.split(command),
            cwd=self.root,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if show or done.returncode != expect:
            output = (done.stderr + done.stdout).replace(f"{self.root}/", "")
            say(f"   $ {command}\n{textwrap.indent(output, '     ')}     [exit {done.returncode}]")
        if done.returncode != expect:
            raise AgentkitError(
                f"`{command}` exited {done.returncode}, where the demo expects {expect}",
                f"Its output is above, and the files are in {self.root}.",
            )
        return done.stdout

    def replace(self, path: str | Path, old: str, new: str) -> None:
        file = self.root / path
        text = file.read_text(encoding="utf-8")
        if old not in text:
            raise LookupError(f"{file} does not hold {old!r}")
        file.write_text(text.replace(old, new, 1), encoding="utf-8")


def _environment() -> dict[str, str]:
    inherited = {
        name: value for name, value in clean_environment().items() if name not in SESSION_VARIABLES
    }
    scripts = sysconfig.get_path("scripts")
    command = Path(sys.argv[0])
    # Hooks and the server's registration call `agentkit` by name, and must find this one.
    first = [str(command.resolve().parent)] if command.name == "agentkit" else [scripts]
    user_agda = shutil.which("agda")
    path = [*first, os.environ.get("PATH", os.defpath), *([] if user_agda else [scripts])]
    return {
        **inherited,
        "PATH": os.pathsep.join(path),
        "AGENTKIT_SESSION": f"demo-{os.urandom(4).hex()}",
        SCRIPTED_VARIABLE: "1",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_AUTHOR_NAME": "agentkit demo",
        "GIT_AUTHOR_EMAIL": "demo@example.invalid",
        "GIT_COMMITTER_NAME": "agentkit demo",
        "GIT_COMMITTER_EMAIL": "demo@example.invalid",
        # Agda before 2.8 cannot print its own messages in an ASCII locale.
        "LC_ALL": UTF8_LOCALE,
        # `make demo` would hand its own flags to the example's make.
        "MAKEFLAGS": "",
        "MAKELEVEL": "",
    }


def _remedy(program: str) -> str:
    if program == "agda":
        return "Install Agda 2.6.2 or later; `pip install agda==2.7.0` is the quickest way."
    return f"Install {program}."


def _copy_writable(source: Path, target: Path) -> None:
    """Contents only: an installed package's files and folders may be read-only."""
    for path in source.rglob("*"):
        relative = path.relative_to(source)
        if path.is_file() and "_build" not in relative.parts:
            (target / relative).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target / relative)
