"""The agent clients as solvers. A further client is a module here, and a line below."""

from functools import partial

from agentkit.bench.solver import SolverKind
from agentkit.bench.solvers.agents.agent import Agent
from agentkit.bench.solvers.agents.claude import Claude
from agentkit.bench.solvers.agents.codex import Codex
from agentkit.bench.solvers.agents.gemini import Gemini
from agentkit.bench.solvers.agents.limits import with_defaults
from agentkit.bench.solvers.agents.opencode import Opencode

SOLVERS = {
    each.client.name: SolverKind(
        partial(Agent, each), spends_money=True, defaults=partial(with_defaults, each.client)
    )
    for each in (Claude, Codex, Gemini, Opencode)
}
