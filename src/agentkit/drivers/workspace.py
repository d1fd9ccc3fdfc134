"""One worktree as any driver works in it: its settings, its limits and its scratch folders."""

from pathlib import Path

from agentkit.process.budget import MEGABYTE, Budget, shared_memory_bytes
from agentkit.process.task import Task
from agentkit.project.project import open_project, private_home_pointer
from agentkit.project.worktrees import Worktrees
from agentkit.runs.access import account_folder
from agentkit.runs.location import writable_store
from agentkit.stamps import Stamps
from agentkit.toolchain.detect import GateSetup
from agentkit.toolchain.environment import Environment


class Workspace:
    """Make another once `stamps` show that the settings have changed."""

    def __init__(self, root: Path, worktrees: Worktrees, program: str = "Agda") -> None:
        self.root = root
        self.worktrees = worktrees
        self.project = open_project(root)
        pointer = private_home_pointer(self.project.checkout)
        self.stamps = Stamps([self.project.settings_path, *([pointer] if pointer else [])])
        self.settings = self.project.settings.server
        self._program = program

    def budget(self, task: Task, seconds: float | None = None) -> Budget:
        megabytes = self.settings.max_memory_mb
        memory = megabytes * MEGABYTE if megabytes else shared_memory_bytes()
        return Budget(task, seconds or self.settings.timeout, memory, self._program)

    def scratch(self, name: str) -> Path:
        """A folder of the drivers' own, which `git status` never shows."""
        folder = account_folder(writable_store(self.project.checkout), "server") / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def enter(self, setup: GateSetup, budget: Budget) -> Environment:
        scratch = self.scratch("") if setup.remote else None
        return Environment(self.root, setup, budget, scratch, self.settings.max_memory_mb)
