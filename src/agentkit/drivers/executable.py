"""One worktree's checker, reached as the gate reaches it: through the project's launcher."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from agentkit.process.budget import Budget
from agentkit.process.child import Command, run_briefly, tail
from agentkit.process.errors import ToolFailure
from agentkit.stamps import ContentStamps
from agentkit.toolchain.environment import Environment


class BaseExecutable:
    """A prover's subclass says how it is asked for its version."""

    title: ClassVar[str]
    version_option: ClassVar[str]
    version_pattern: ClassVar[re.Pattern[str]]
    setup_remedy: ClassVar[str]

    def __init__(self, environment: Environment, program: str, budget: Budget) -> None:
        self.environment = environment
        try:
            self.path = self._find(program, budget)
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

    def close(self) -> None:
        self.environment.close()

    def _find(self, program: str, budget: Budget) -> str:
        if found := self.environment.find(program, budget):
            return found
        cause = f"there is no `{program}` {self.environment.whereabouts}"
        raise ToolFailure("spawn-failure", cause, f"Install {self.title}. {self.setup_remedy}")

    def _ask_version(self, budget: Budget) -> str:
        asked = self.command(self.environment.root, [self.version_option])
        code, output = run_briefly(asked, budget)
        if not (version := self.version_pattern.search(output)):
            raise ToolFailure(
                "spawn-failure",
                f"`{self.path} {self.version_option}` exited {code} and named no version of "
                f"{self.title}",
                self.setup_remedy,
                stderr_tail=tail(output.splitlines()),
            )
        return version[1]
