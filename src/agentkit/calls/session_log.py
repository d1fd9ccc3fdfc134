"""What one log shows of one session, gathered as the log is read."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from agentkit.calls.outcomes import UNANSWERED, Ending
from agentkit.calls.shell import find_checker
from agentkit.runs.calls import Call, OtherUse, Witness
from agentkit.runs.record import Finding

Use = Call | OtherUse
Stop = Literal["denied", "unknown-tool", "not-started"]

MADE_UP = "~"
"""Starts a key that was made up because the log lacks the client's ID for the call."""
RECORDER_PREFIX, SERVER_PREFIX = NAMELESS = ("recorder-", "server-")
"""Start the name of a session that only a recorder, or only the server itself, has seen."""

MAX_KEPT_CHARACTERS = 1000
# A time outside these is damage, and could overflow on its way to another zone.
_YEARS = range(1970, 2200)
EpochSeconds = Annotated[float, Meta(ge=0, le=len(_YEARS) * 365 * 86400)]
EpochMilliseconds = Annotated[float, Meta(ge=0, le=len(_YEARS) * 365 * 86400_000)]

_SORTED = msgspec.json.Encoder(order="sorted")


def from_epoch(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def cut(text: str) -> str:
    return text if len(text) <= MAX_KEPT_CHARACTERS else text[:MAX_KEPT_CHARACTERS] + "…"


def canonical(arguments: Any) -> str:
    """The same text for the same arguments, whichever log they come from."""
    return cut(_SORTED.encode(arguments or {}).decode())


def split_mcp_name(name: str) -> tuple[str | None, str]:
    """The server and the tool in `mcp__agda__check_file`. No server for any other name."""
    if not name.startswith("mcp__"):
        return None, name
    server, _, tool = name[len("mcp__") :].partition("__")
    return server, tool


class Step(Struct, gc=False):
    """A use of a tool, filled in as its records come. With a server it is an MCP call."""

    key: str
    tool: str
    server: str | None = None
    started: datetime | None = None
    ended: datetime | None = None
    arguments: str | None = None
    ending: Ending = UNANSWERED
    result: str | None = None
    command: str | None = None
    exit_code: int | None = None
    stopped: Stop | None = None
    copied: bool = False

    def answer(self, ending: Ending, text: str) -> None:
        self.ending, self.result = ending, cut(text)

    def run_in_shell(self, command: str) -> None:
        self.command = command if find_checker(command) else None

    def as_use(self, seen_by: tuple[Witness, ...]) -> Use:
        started = self.started if self.started and self.started.year in _YEARS else None
        seconds = max((self.ended - started).total_seconds(), 0) if started and self.ended else None
        if self.server and not self.stopped:
            outcome, reason, codes, receipt = self.ending
            return Call(
                key=self.key,
                seen_by=seen_by,
                tool=self.tool,
                server=self.server,
                started=started,
                seconds=seconds,
                outcome=outcome,
                reason=reason,
                codes=codes,
                receipt=receipt,
                arguments=self.arguments,
                result=self.result,
            )
        found = find_checker(self.command) if self.command else None
        return OtherUse(
            key=self.key,
            seen_by=seen_by,
            tool=self.tool,
            server=self.server,
            started=started,
            seconds=seconds,
            stopped=self.stopped,
            checker=found.checker if found else None,
            command=self.command and cut(self.command),
            exit_code=self.exit_code,
            masked=bool(found and found.masked),
        )


@dataclass
class SessionLog:
    session: str
    witness: Witness
    client: str | None = None
    client_version: str | None = None
    folder: str | None = None
    """Where the client was started."""
    origin: str | None = None
    """The log's path. Reading it again replaces the findings that name it."""
    session_named: bool = False
    scripted: bool = False
    started: datetime | None = None
    ended: datetime | None = None
    models: dict[str, None] = field(default_factory=dict)
    efforts: dict[str, None] = field(default_factory=dict)
    servers: dict[str, set[str]] = field(default_factory=dict)
    steps: dict[str, Step] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    def saw_time(self, moment: datetime | None) -> None:
        if moment is None or moment.year not in _YEARS:
            return
        if self.ended is None or moment > self.ended:
            self.ended = moment
        if self.started is None or moment < self.started:
            self.started = moment

    def saw_model(self, model: str | None, effort: str | None = None) -> None:
        if model:
            self.models[model] = None
        if effort:
            self.efforts[effort] = None

    def saw_server(self, server: str, *tools: str) -> None:
        self.servers.setdefault(server, set()).update(tools)

    def begin(self, step: Step) -> Step:
        """The step with that key: this one, unless the log has shown it before."""
        return self.steps.setdefault(step.key, step)

    def cut_names(self) -> None:
        """A garbled name can be of any length, and would make a run too large to be read."""
        self.session = cut(self.session)
        self.folder = self.folder and cut(self.folder)
        self.client_version = self.client_version and cut(self.client_version)
        self.models = dict.fromkeys(map(cut, self.models))
        self.efforts = dict.fromkeys(map(cut, self.efforts))
        self.servers = {cut(name): set(map(cut, tools)) for name, tools in self.servers.items()}
        for step in self.steps.values():
            step.key, step.tool = cut(step.key), cut(step.tool)
            step.server = step.server and cut(step.server)
        self.steps = {step.key: step for step in self.steps.values()}

    def uses(self) -> list[Use]:
        own: tuple[Witness, ...] = (self.witness,)
        return [step.as_use(("copy",) if step.copied else own) for step in self.steps.values()]
