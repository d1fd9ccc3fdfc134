"""One worktree's Agda."""

import re

from agentkit.drivers.executable import BaseExecutable
from agentkit.process.budget import Budget
from agentkit.process.child import run_briefly
from agentkit.process.errors import SETUP_REMEDY


class Executable(BaseExecutable):
    title = "Agda"
    version_option = "--version"
    version_pattern = re.compile(r"Agda version (\d+(?:\.\d+)+)")
    setup_remedy = SETUP_REMEDY
    _takes_heap_cap: bool | None = None

    def heap_cap(self, megabytes: int, budget: Budget) -> list[str]:
        """The arguments that cap the heap; none where this Agda was built to refuse them."""
        if self._takes_heap_cap is None:
            trial = self.command(self.environment.root, [*_heap_cap(1024), "--version"])
            self._takes_heap_cap = run_briefly(trial, budget)[0] == 0
        return _heap_cap(megabytes) if self._takes_heap_cap else []


def _heap_cap(megabytes: int) -> list[str]:
    return ["+RTS", f"-M{megabytes}m", "-RTS"]
