"""A run of calls: what one agent session asked of an MCP server."""

from collections import Counter
from typing import Any, Literal, Self, get_args

from msgspec import Struct, structs

from agentkit.runs.record import Moment, Record
from agentkit.runs.redaction import Disclosure

Outcome = Literal["ok", "rejected", "refused", "failed", "unknown"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)


class Call(Struct, frozen=True, kw_only=True):
    """One request that reached a server."""

    key: str
    """The same wherever this call is seen, so that it counts once."""
    tool: str
    """The bare name, such as `check_file`."""
    server: str | None = None
    started: Moment | None = None
    seconds: float | None = None
    outcome: Outcome
    reason: str | None = None
    codes: tuple[str, ...] = ()
    """The checker's diagnostic codes in the answer."""
    receipt: str | None = None
    """The gate run that a `check_project` call made."""
    arguments: str | None = None
    result: str | None = None


class CallsRun(Record, frozen=True, kw_only=True, tag="calls"):
    ended: Moment | None = None
    client: str | None = None
    """As a report's header names it, such as `Claude Code`."""
    client_version: str | None = None
    models: tuple[str, ...] = ()
    efforts: tuple[str, ...] = ()
    tools_offered: tuple[str, ...] = ()
    incomplete: bool = False
    """Calls may be missing, so every count is only a lower bound."""
    log: tuple[Call, ...] = ()

    @property
    def calls(self) -> dict[str, int]:
        """Counts by tool, the most used first."""
        return dict(Counter(call.tool for call in self.log).most_common())

    @property
    def outcomes(self) -> dict[Outcome, int]:
        counts = Counter(call.outcome for call in self.log)
        return {outcome: counts[outcome] for outcome in OUTCOMES}

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "calls": self.calls, "outcomes": self.outcomes}

    def redacted(self, disclosure: Disclosure) -> Self:
        """The copy that may leave this machine."""
        return structs.replace(
            self,
            project=self.project if disclosure.names else None,
            log=tuple(structs.replace(call, arguments=None, result=None) for call in self.log),
        )
