"""A worktree's launcher, entered once, and the commands that run inside it."""

import os
import shlex
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from agentkit.process.budget import Budget
from agentkit.process.child import Child, Command, run_briefly, tail
from agentkit.process.errors import ToolFailure
from agentkit.toolchain.detect import GateSetup
from agentkit.toolchain.launcher import checker_environment, launched

# Files in the root that decide what a launcher provides. A change means entering it again.
TOOLCHAIN_FILES = ("flake.nix", "flake.lock", "shell.nix", "default.nix", ".envrc")
_OPENING, _CLOSING = "<agentkit>", "</agentkit>"
_INQUIRY = f"printf '\\n{_OPENING}\\n%s\\n' $$; env -0; printf '\\n{_CLOSING}'\n"


class Environment:
    """A launcher that only sets variables is entered once, and its variables are kept.

    One that leads elsewhere, such as into a container, has to start each process itself.
    """

    def __init__(self, root: Path, setup: GateSetup, budget: Budget) -> None:
        self.root = root
        self.launcher = setup.launcher
        self.is_local = not self.launcher
        """Whether programs run as our own children, so that their memory can be seen."""
        locks = (path for glob in setup.profile.locks for path in root.glob(glob))
        named = (root / name for name in (*TOOLCHAIN_FILES, *(self.launcher or "").split()))
        self.inputs = [*locks, *(path for path in named if not os.path.isdir(path))]  # noqa: PTH112
        """The files that decide what the launcher provides."""
        self._variables = checker_environment()
        self._shell: Child | None = None
        try:
            if self.launcher:
                self._enter(budget)
        except BaseException:
            self.close()
            raise

    def command(self, folder: Path, words: Sequence[str]) -> Command:
        if self.is_local:
            return Command(words, folder, self._variables)
        wrapped = launched(self.launcher, _shell_line(folder, words))
        return Command(wrapped, self.root, self._variables)

    def equivalent(self, folder: Path, words: Sequence[str]) -> str:
        """What to type in a shell for the same run."""
        line = _shell_line(folder, words)
        return shell_equivalent(self.root, self.launcher, line) if self.launcher else line

    def find(self, program: str, budget: Budget) -> str | None:
        """The program's path, as a command inside the launcher would find it."""
        if not self.is_local:
            code, output = run_briefly(self.command(self.root, ["command", "-v", program]), budget)
            return output.rpartition("\n")[2] if code == 0 else None
        if "/" in program:
            return shutil.which(str(self.root / Path(program).expanduser()))
        folders = (str(self.root / each) for each in os.get_exec_path(self._variables))
        return shutil.which(program, path=os.pathsep.join(folders))

    def close(self) -> None:
        if self._shell:
            self._shell.end()

    def _enter(self, budget: Budget) -> None:
        budget.task.activity = f"Entering {self.launcher}"
        # The shell stays open, since a launcher may take down what it set up when it exits.
        entry = Command(launched(self.launcher, "exec sh"), self.root, self._variables)
        self._shell = shell = Child(entry, takes_input=True)
        shell.send(_INQUIRY)
        output: list[str] = []
        try:
            output.extend(shell.lines(budget, _CLOSING.encode()))
        except EOFError:
            raise ToolFailure(
                "spawn-failure",
                f"the launcher `{self.launcher}` exited {shell.wait(budget)} without "
                "running a shell on its input",
                "Mend what it printed. A container needs its input kept open: `docker run -i`.",
                stderr_tail=tail(output),
            ) from None
        pid, _, listing = "\n".join(output).rpartition(_OPENING + "\n")[2].partition("\n")
        variables = dict(entry.split("=", 1) for entry in listing.split("\0") if "=" in entry)
        if "PATH" in variables and pid.isdecimal() and _shares_our_files(int(pid), shell.pid):
            self._variables, self.is_local = variables, True
        else:
            shell.end()


def shell_equivalent(root: Path, launcher: str | None, script: str) -> str:
    """What to type to run a script in the worktree, inside the launcher."""
    return f"cd {shlex.quote(str(root))} && {launched(launcher, script)[-1]}"


def _shell_line(folder: Path, words: Sequence[str]) -> str:
    return f"cd {shlex.quote(str(folder))} && {shlex.join(words)}"


def _shares_our_files(shell: int, launcher: int) -> bool:
    """Whether the launcher's shell runs on this machine, outside any container or sandbox."""
    descendants = psutil.Process(launcher).children(recursive=True)
    if shell not in (launcher, *(each.pid for each in descendants)):
        return False
    with suppress(FileNotFoundError, PermissionError):
        return all(
            Path(f"/proc/{shell}/{v}").samefile(f"/proc/self/{v}") for v in ("ns/mnt", "root")
        )
    return not Path("/proc/self").exists()
