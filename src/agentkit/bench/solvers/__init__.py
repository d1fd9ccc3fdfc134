"""Every solver, by the name that `--solver` takes. A new one is a module and a line below."""

from agentkit.bench.solver import SolverKind
from agentkit.bench.solvers import agents, command, gold, mimer, prove

SOLVERS: dict[str, SolverKind] = {
    "gold": gold.SOLVER,
    "mimer": mimer.SOLVER,
    "prove": prove.SOLVER,
    "command": command.SOLVER,
    **agents.SOLVERS,
}
