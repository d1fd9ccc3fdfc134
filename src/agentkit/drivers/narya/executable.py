"""One worktree's Narya, reached as the gate reaches it: through the project's launcher."""

from agentkit.checkers.narya import CHECKER
from agentkit.process.budget import Budget
from agentkit.process.child import run_briefly, tail
from agentkit.process.errors import ToolFailure
from agentkit.stamps import ContentStamps
from agentkit.toolchain.environment import Environment

SETUP_REMEDY = "Check `gate.launcher`, `server.narya` and `server.narya_flags` in agentkit.yaml."


class Executable:
    def __init__(self, environment: Environment, narya: str, budget: Budget) -> None:
        self.environment = environment
        try:
            self.path = self._find(narya, budget)
            self.version = self._ask_version(budget)
        except BaseException:
            self.close()
            raise
        self.stamps = ContentStamps([*self.environment.inputs, self.path])

    def close(self) -> None:
        self.environment.close()

    def _find(self, narya: str, budget: Budget) -> str:
        if found := self.environment.find(narya, budget):
            return found
        where = self.environment.whereabouts
        raise ToolFailure(
            "spawn-failure", f"there is no `{narya}` {where}", f"Install Narya. {SETUP_REMEDY}"
        )

    def _ask_version(self, budget: Budget) -> str:
        words = [self.path, CHECKER.version_option]
        code, output = run_briefly(self.environment.command(self.environment.root, words), budget)
        if code or not (version := CHECKER.version.search(output)):
            raise ToolFailure(
                "spawn-failure",
                f"`{' '.join(words)}` exited {code} and named no version of Narya",
                SETUP_REMEDY,
                stderr_tail=tail(output.splitlines()),
            )
        return version[1]
