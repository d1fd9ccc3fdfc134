"""Hands in the suite's own solution. Anything short of all solved is a fault of the instrument."""

from agentkit.bench.solver import Effort, Sandbox, SolverKind, SolverOptions
from agentkit.process.task import Task


class Gold:
    def __init__(self, options: SolverOptions) -> None:
        options.refuse_all_but()

    def solve(self, sandbox: Sandbox, task: Task) -> Effort:
        assert sandbox.gold is not None
        sandbox.file.write_bytes(sandbox.gold)
        return Effort()


SOLVER = SolverKind(Gold, sees_gold=True)
