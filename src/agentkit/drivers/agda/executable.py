"""One worktree's Agda, reached as the gate reaches it: through the project's launcher."""

import re
from collections.abc import Sequence
from pathlib import Path

from agentkit.process.budget import Budget
from agentkit.process.child import Command, run_briefly, tail
from agentkit.process.errors import SETUP_REMEDY, ToolFailure
from agentkit.stamps import ContentStamps
from agentkit.toolchain.environment import Environment


class Executable:
    def __init__(self, environment: Environment, agda: str, budget: Budget) -> None:
        self.environment = environment
        self._takes_heap_cap: bool | None = None
        try:
            self.path = self._find(agda, budget)
            self.version = self._ask_version(budget)
        except BaseException:
            self.close()
            raise
        self.stamps = ContentStamps([*self.environment.inputs, self.path])

    def command(self, folder: Path, arguments: Sequence[str]) -> Command:
        return self.environment.command(folder, [self.path, *arguments])

    def equivalent(self, folder: Path, arguments: Sequence[str]) -> str:
        """What to type in a shell for the same run."""
        return self.environment.equivalent(folder, [self.path, *arguments])

    def heap_cap(self, megabytes: int, budget: Budget) -> list[str]:
        """The arguments that cap the heap; none where this Agda was built to refuse them."""
        if self._takes_heap_cap is None:
            trial = self.command(self.environment.root, [*_heap_cap(1024), "--version"])
            self._takes_heap_cap = run_briefly(trial, budget)[0] == 0
        return _heap_cap(megabytes) if self._takes_heap_cap else []

    def close(self) -> None:
        self.environment.close()

    def _find(self, agda: str, budget: Budget) -> str:
        if found := self.environment.find(agda, budget):
            return found
        where = self.environment.whereabouts
        raise ToolFailure(
            "spawn-failure", f"there is no `{agda}` {where}", f"Install Agda. {SETUP_REMEDY}"
        )

    def _ask_version(self, budget: Budget) -> str:
        code, output = run_briefly(self.command(self.environment.root, ["--version"]), budget)
        if not (version := re.search(r"Agda version (\d+(?:\.\d+)+)", output)):
            raise ToolFailure(
                "spawn-failure",
                f"`{self.path} --version` exited {code} and named no version of Agda",
                SETUP_REMEDY,
                stderr_tail=tail(output.splitlines()),
            )
        return version[1]


def _heap_cap(megabytes: int) -> list[str]:
    return ["+RTS", f"-M{megabytes}m", "-RTS"]
