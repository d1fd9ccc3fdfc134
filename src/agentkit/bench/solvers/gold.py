"""Hands in the suite's own solution. Anything short of all solved is a fault of the instrument."""

from agentkit.bench.solver import Effort, Sandbox, SolverKind
from agentkit.process.task import Task


class Gold:
    def solve(self, sandbox: Sandbox, task: Task) -> Effort:
        assert sandbox.gold is not None
        sandbox.file.write_bytes(sandbox.gold)
        return Effort()


SOLVER = SolverKind(lambda options: Gold(), sees_gold=True)
