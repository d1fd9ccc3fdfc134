"""A file, with the Narya and the flags that it is checked under."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agentkit.drivers.narya.executable import Executable
from agentkit.drivers.types import Setup
from agentkit.drivers.workspace import Workspace
from agentkit.process.child import Command

NO_FILE = "<snippet>"
"""Stands for a file's name where there are only commands, and a folder to import from."""


@dataclass(frozen=True)
class Target:
    file: Path
    workspace: Workspace
    executable: Executable
    flags: tuple[str, ...]
    flags_from: str | None
    """A setting, or the ID of the gate's receipt."""

    @property
    def folder(self) -> Path:
        """Where Narya runs, since commands that come from no file import relative to that."""
        return self.file.parent

    @property
    def is_remote(self) -> bool:
        return bool(self.executable.environment.host)

    def command(self, arguments: Sequence[str]) -> Command:
        return self.executable.command(self.folder, [*self.flags, *arguments])

    def equivalent(self, arguments: Sequence[str]) -> str:
        """What to type in a shell for the same run."""
        return self.executable.equivalent(self.folder, [*self.flags, *arguments])

    def runs_like(self, other: "Target") -> bool:
        return self.executable is other.executable and self.flags == other.flags

    def setup(self) -> Setup:
        return Setup(
            file=self.file,
            worktree=self.workspace.root,
            program=self.executable.path,
            version=self.executable.version,
            launcher=self.executable.environment.launcher,
            host=self.executable.environment.host,
            library_root=self.workspace.root,
            flags=self.flags,
            flag_sources=(self.flags_from,) if self.flags_from else (),
        )
