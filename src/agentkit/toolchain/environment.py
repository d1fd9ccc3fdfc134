"""A worktree's launcher, entered once, and the commands that run inside it."""

import os
import re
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
from agentkit.toolchain.remote.connection import Connection, Unreachable, reach, was_lost

# Files in the root that decide what a launcher provides. A change means entering it again.
TOOLCHAIN_FILES = ("flake.nix", "flake.lock", "shell.nix", "default.nix", ".envrc")
_OPENING, _CLOSING = "<agentkit>", "</agentkit>"
_INQUIRY = f"printf '\\n{_OPENING}\\n%s\\n' $$; env -0; printf '\\n{_CLOSING}'\n"


class Environment:
    """A launcher that only sets variables is entered once, and its variables are kept.

    One that leads elsewhere, such as into a container, has to start each process itself. So does
    any on a remote host, where each command finds the worktree and `scratch` as they are now.
    """

    def __init__(
        self,
        root: Path,
        setup: GateSetup,
        budget: Budget,
        scratch: Path | None = None,
        memory_mb: int | None = None,
    ) -> None:
        """`memory_mb` limits a command on a remote host, which no budget can watch from here."""
        self.root = root
        self.launcher = setup.launcher
        self.is_local = not (self.launcher or setup.remote)
        """Whether programs run as our own children, so that their memory can be seen."""
        locks = (path for glob in setup.profile.locks for path in root.glob(glob))
        named = (root / name for name in (*TOOLCHAIN_FILES, *(self.launcher or "").split()))
        self.inputs = [*locks, *(path for path in named if not os.path.isdir(path))]  # noqa: PTH112
        """The files that decide what the launcher provides."""
        self._variables = checker_environment()
        self._shell: Child | None = None
        self._connection: Connection | None = None
        self.host = setup.remote.host if setup.remote else None
        try:
            if setup.remote:
                folders = (root, scratch) if scratch else (root,)
                machine = reach(setup.remote, budget)
                self._connection = Connection(machine, folders, setup.profile, memory_mb)
                self.synchronise(budget)
            elif self.launcher:
                self._enter(budget)
        except BaseException:
            self.close()
            raise

    @property
    def whereabouts(self) -> str:
        """Where a program is sought, in words."""
        if self.launcher:
            return f"inside `{self.launcher}`" + (f" on {self.host}" if self.host else "")
        return f"on the PATH that ssh gives on {self.host}" if self.host else "on the server's PATH"

    def command(self, folder: Path, words: Sequence[str]) -> Command:
        if self.is_local:
            return Command(words, folder, self._variables)
        if self._connection:
            return self._remote_command(self._connection, folder, words)
        wrapped = launched(self.launcher, _shell_line(folder, words))
        return Command(wrapped, self.root, self._variables)

    def equivalent(self, folder: Path, words: Sequence[str]) -> str:
        """What to type in a shell for the same run."""
        if connection := self._connection:
            line = _shell_line(self.path_within(folder), [*map(connection.paths.there, words)])
            if self.launcher:
                line = shell_equivalent(self.path_within(self.root), self.launcher, line)
            return shlex.join([*connection.machine.ssh, connection.machine.host, line])
        line = _shell_line(folder, words)
        return shell_equivalent(self.root, self.launcher, line) if self.launcher else line

    def path_within(self, path: Path) -> Path:
        """As a command sees it, for a path in its input. Its words and output are mapped for it."""
        return Path(self._connection.paths.there(str(path))) if self._connection else path

    def synchronise(self, budget: Budget) -> None:
        """Call it before a command that is already running reads a file."""
        if self._connection:
            self._connection.synchronise(budget)

    def interrupt(self, child: Child) -> bool:
        """Whether the signal could be sent. Other launchers may not pass it on."""
        if self._connection:
            child.interrupt_leader()
        elif self.is_local:
            child.interrupt()
        return self.is_local or bool(self._connection)

    def find(self, program: str, budget: Budget) -> str | None:
        """The program's path, as a command inside the launcher would find it."""
        if not self.is_local:
            code, output = run_briefly(self.command(self.root, ["command", "-v", program]), budget)
            if was_lost(code):
                raise Unreachable(f"cannot look for `{program}`", output.split("\n"))
            found = output.rpartition("\n")[2]
            return None if code else str(self.root / found) if "/" in found else found
        if "/" in program:
            return shutil.which(str(self.root / Path(program).expanduser()))
        folders = (str(self.root / each) for each in os.get_exec_path(self._variables))
        return shutil.which(program, path=os.pathsep.join(folders))

    def close(self) -> None:
        if self._shell:
            self._shell.end()

    def _remote_command(
        self, connection: Connection, folder: Path, words: Sequence[str]
    ) -> Command:
        if (start := self.path_within(folder)) == folder:
            cause = f"{folder} has no copy on {self.host}, since it lies outside {self.root}"
            raise ToolFailure("spawn-failure", cause, "Move the file into the worktree.")
        line = _shell_line(start, [*map(connection.paths.there, words)])
        named = (
            each for each in connection.folders[1:] if connection.machine.home_of(str(each)) in line
        )
        # A mirror holds the worktree at its own path, and takes its build products.
        mirror = re.match(rf"(.+{re.escape(str(self.root))})(?:/|$)", str(start))
        warming = connection.warming(self.root, mirror[1]) if mirror else ""
        return connection.command(launched(self.launcher, line), [self.root, *named], warming)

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
                "Mend what it printed, or change `gate.launcher` in agentkit.yaml: '' means none. "
                "A container needs its input kept open: `docker run -i`.",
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
