"""Reaching Agda as the gate does: through the project's launcher, entered once per worktree."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from agentkit.process.child import Budget, Child, Command, run_briefly, tail
from agentkit.process.errors import SETUP_REMEDY, Breakdown
from agentkit.stamps import Stamps
from agentkit.toolchain.detect import GateSetup
from agentkit.toolchain.launcher import checker_environment, launched

# Files in the root that decide what a launcher provides. A change means entering it again.
TOOLCHAIN_FILES = ("flake.nix", "flake.lock", "shell.nix", "default.nix", ".envrc")
_OPENING, _CLOSING = "<agentkit>", "</agentkit>"
_INQUIRY = f"printf '\\n{_OPENING}\\n%s\\n' $$; env -0; printf '\\n{_CLOSING}'\n"


class Toolchain:
    """One worktree's Agda.

    A launcher that only prepares an environment is entered once, and that environment is kept.
    One that leads elsewhere, such as into a container, has to start each process itself.
    """

    def __init__(self, root: Path, setup: GateSetup, agda: str, budget: Budget) -> None:
        self.root = root
        self.launcher = setup.launcher
        self.is_local = not self.launcher
        """Whether Agda runs as our own child, so that its memory can be seen."""
        self.path = agda
        self._environment = checker_environment()
        self._shell: Child | None = None
        self._takes_heap_cap: bool | None = None
        locks = (path for glob in setup.profile.locks for path in root.glob(glob))
        named = (root / name for name in (*TOOLCHAIN_FILES, *(self.launcher or "").split()))
        watched = [*locks, *(path for path in named if not os.path.isdir(path))]  # noqa: PTH112
        try:
            if self.launcher:
                self._enter(budget)
            self.path = self._find(agda, budget)
            self.version = self._ask_version(budget)
        except BaseException:
            self.close()
            raise
        self.stamps = Stamps([*watched, self.path])

    def command(self, folder: Path, arguments: Sequence[str]) -> Command:
        return self._in(folder, [self.path, *arguments])

    def equivalent(self, folder: Path, arguments: Sequence[str]) -> str:
        """What to type in a shell for the same run."""
        line = _shell_line(folder, [self.path, *arguments])
        return shell_equivalent(self.root, self.launcher, line) if self.launcher else line

    def heap_cap(self, megabytes: int, budget: Budget) -> list[str]:
        """The arguments that cap the heap; none where this Agda was built to refuse them."""
        if self._takes_heap_cap is None:
            trial = self.command(self.root, [*_heap_cap(1024), "--version"])
            self._takes_heap_cap = run_briefly(trial, budget)[0] == 0
        return _heap_cap(megabytes) if self._takes_heap_cap else []

    def close(self) -> None:
        if self._shell:
            self._shell.end()

    def _in(self, folder: Path, words: Sequence[str]) -> Command:
        if self.is_local:
            return Command(words, folder, self._environment)
        wrapped = launched(self.launcher, _shell_line(folder, words))
        return Command(wrapped, self.root, self._environment)

    def _enter(self, budget: Budget) -> None:
        budget.call.activity = f"Entering {self.launcher}"
        # The shell stays open, since a launcher may take down what it set up when it exits.
        entry = Command(launched(self.launcher, "exec sh"), self.root, self._environment)
        self._shell = shell = Child(entry, takes_input=True)
        shell.send(_INQUIRY)
        output: list[str] = []
        try:
            output.extend(shell.lines(budget, _CLOSING.encode()))
        except EOFError:
            raise Breakdown(
                "spawn-failure",
                f"the launcher `{self.launcher}` exited {shell.wait(budget)} without "
                "running a shell on its input",
                "Mend what it printed. A container needs its input kept open: `docker run -i`.",
                stderrTail=tail(output),
            ) from None
        pid, _, listing = "\n".join(output).rpartition(_OPENING + "\n")[2].partition("\n")
        variables = dict(entry.split("=", 1) for entry in listing.split("\0") if "=" in entry)
        if "PATH" in variables and pid.isdecimal() and _shares_our_files(int(pid), shell.pid):
            self._environment, self.is_local = variables, True
        else:
            shell.end()

    def _find(self, agda: str, budget: Budget) -> str:
        if not self.is_local:
            lookup = self._in(self.root, ["command", "-v", agda])
            code, output = run_briefly(lookup, budget)
            found = output.rpartition("\n")[2] if code == 0 else None
        elif "/" in agda:
            found = shutil.which(self.root / Path(agda).expanduser())
        else:
            folders = (str(self.root / each) for each in os.get_exec_path(self._environment))
            found = shutil.which(agda, path=os.pathsep.join(folders))
        if not found:
            where = f"inside `{self.launcher}`" if self.launcher else "on the server's PATH"
            raise Breakdown(
                "spawn-failure", f"there is no `{agda}` {where}", f"Install Agda. {SETUP_REMEDY}"
            )
        return str(found)

    def _ask_version(self, budget: Budget) -> str:
        code, output = run_briefly(self.command(self.root, ["--version"]), budget)
        if not (version := re.search(r"Agda version (\d+(?:\.\d+)+)", output)):
            raise Breakdown(
                "spawn-failure",
                f"`{self.path} --version` exited {code} and named no version of Agda",
                SETUP_REMEDY,
                stderrTail=tail(output.splitlines()),
            )
        return version[1]


def shell_equivalent(root: Path, launcher: str | None, script: str) -> str:
    """What to type to run a script in the worktree, inside the launcher."""
    return f"cd {shlex.quote(str(root))} && {launched(launcher, script)[-1]}"


def _heap_cap(megabytes: int) -> list[str]:
    return ["+RTS", f"-M{megabytes}m", "-RTS"]


def _shell_line(folder: Path, words: Sequence[str]) -> str:
    return f"cd {shlex.quote(str(folder))} && {shlex.join(words)}"


def _shares_our_files(shell: int, launcher: int) -> bool:
    """Whether the launcher's shell runs on this machine, outside any container or sandbox."""
    family = [launcher, *(each.pid for each in psutil.Process(launcher).children(recursive=True))]
    if shell not in family:
        return False
    with suppress(FileNotFoundError, PermissionError):
        return all(
            Path(f"/proc/{shell}/{v}").samefile(f"/proc/self/{v}") for v in ("ns/mnt", "root")
        )
    return not Path("/proc/self").exists()
