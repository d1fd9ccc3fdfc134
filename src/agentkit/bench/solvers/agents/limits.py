"""An agent's caps, and the prices by which cost is reckoned where the client reports none."""

from typing import Annotated, NamedTuple

from msgspec import Meta, Struct, structs

from agentkit.bench.solver import SolverOptions
from agentkit.bench.solvers.settings import read_settings
from agentkit.errors import AgentkitError
from agentkit.project.clients import AgentClient

SECONDS, TURNS, COST_USD = 900.0, 30, 2.0
TIME_LIMIT, TURN_LIMIT, COST_LIMIT = "time limit", "turn limit", "cost limit"

_Price = Annotated[float, Meta(ge=0, le=1e6)]
"""In USD for a million tokens."""


class Tokens(NamedTuple):
    input: int = 0
    """With the cached ones."""
    cached: int = 0
    output: int = 0


class AgentSettings(Struct, frozen=True, kw_only=True):
    """What `--set` takes."""

    prompt: str = ""
    arguments: str = ""
    input_price: _Price | None = None
    cached_price: _Price | None = None
    output_price: _Price | None = None

    def cost_of(self, tokens: Tokens) -> float | None:
        if self.input_price is None or self.output_price is None:
            return None
        cached_price = self.input_price if self.cached_price is None else self.cached_price
        fresh = (tokens.input - tokens.cached) * self.input_price
        return (fresh + tokens.cached * cached_price + tokens.output * self.output_price) / 1e6


def with_defaults(client: AgentClient, options: SolverOptions) -> SolverOptions:
    """A cap on cost that cannot be kept is refused, and never shown as if it held."""
    is_priced = read_settings(options, AgentSettings).cost_of(Tokens()) is not None
    knows_cost = client.reports_cost or is_priced
    if options.max_cost_usd is not None and not knows_cost:
        raise AgentkitError(
            f"{client.title} reports tokens and no cost, so --max-cost needs the model's prices",
            "Add `--set input_price=USD --set output_price=USD`, each for a million tokens.",
        )
    cost = COST_USD if options.max_cost_usd is None else options.max_cost_usd
    return structs.replace(
        options,
        arm=options.arm or "both",
        seconds=options.seconds or SECONDS,
        max_turns=options.max_turns or TURNS,
        max_cost_usd=cost if knows_cost else None,
    )
