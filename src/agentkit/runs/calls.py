"""A run of calls: what one agent session asked of its MCP servers, and what else it did."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from pathlib import PurePath
from typing import Any, Literal, Self, get_args

from msgspec import Struct, structs

from agentkit.runs.calls_facts import calls_facts
from agentkit.runs.facts import Fact
from agentkit.runs.record import Moment, Record
from agentkit.runs.redaction import Disclosure, scrub
from agentkit.terminal import counted, local_time, tally

Outcome = Literal["ok", "rejected", "refused", "failed", "unknown"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

Witness = Literal["recorder", "transcript", "stream", "partial-stream", "copy", "server-log"]
"""The kind of log that showed a call. `copy` is history that a fork took over."""
_SEE_EVERY_TOOL = frozenset({"transcript", "stream", "partial-stream"})


class ToolUse(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """What every use of a tool has, whoever provides the tool."""

    key: str
    """The client's ID for it. One that starts with `~` was made up, as the client gave none."""
    aliases: tuple[str, ...] = ()
    """Its keys in other logs, so that it counts once."""
    seen_by: tuple[Witness, ...] = ()
    tool: str
    """The bare name, such as `check_file`."""
    server: str | None = None
    started: Moment | None = None
    seconds: float | None = None


class Call(ToolUse, frozen=True, kw_only=True, omit_defaults=False):
    """One request that reached a server."""

    outcome: Outcome
    reason: str | None = None
    """One of `calls.outcomes.REASONS`."""
    codes: tuple[str, ...] = ()
    """The checker's diagnostic codes in the answer."""
    receipt: str | None = None
    """The gate run that a `check_project` call made."""
    arguments: str | None = None
    """As JSON. This and the result are cut short when long."""
    result: str | None = None


class OtherUse(ToolUse, frozen=True, kw_only=True):
    """A shell command, one of the client's own tools, or an attempt that never ran."""

    stopped: Literal["denied", "unknown-tool", "not-started"] | None = None
    """Why it never ran."""
    checker: str | None = None
    """What a shell command checked proofs with, such as `agda` or `make`."""
    command: str | None = None
    """Kept for checker runs only."""
    exit_code: int | None = None
    """The shell's, if the log has it."""
    masked: bool = False
    """A pipe or a later command stands between the checker's exit code and the shell's."""


class CallsRun(Record, frozen=True, kw_only=True, tag="calls"):
    title = "Runs of calls"
    identifies_session = True

    ended: Moment | None = None
    session_named: bool = False
    """The user named the session with AGENTKIT_SESSION, so no transcript renames it."""
    client: str | None = None
    """As a report's header names it, such as `Claude Code`."""
    client_version: str | None = None
    models: tuple[str, ...] = ()
    efforts: tuple[str, ...] = ()
    seen_by: tuple[Witness, ...] = ()
    servers: dict[str, tuple[str, ...]] = {}
    """Each MCP server that the session had, with its tools as far as a log lists them."""
    tools_offered: tuple[str, ...] = ()
    incomplete: bool = False
    """Calls may be missing, so every count is only a lower bound. `findings` says why."""
    log: tuple[Call, ...] = ()
    others: tuple[OtherUse, ...] = ()

    @property
    def calls(self) -> dict[str, int]:
        """Counts by tool, the most used first."""
        return dict(Counter(call.tool for call in self.log).most_common())

    @property
    def outcomes(self) -> dict[Outcome, int]:
        counts = Counter(call.outcome for call in self.log)
        return {outcome: counts[outcome] for outcome in OUTCOMES}

    @property
    def checker_runs(self) -> tuple[OtherUse, ...]:
        """The shell commands that ran a checker or a build."""
        return tuple(use for use in self.others if use.checker and not use.stopped)

    @property
    def denied(self) -> dict[str, int]:
        """Attempts at a server's tool that never reached it, by tool."""
        return dict(Counter(use.tool for use in self.others if use.server and use.stopped))

    @property
    def others_known(self) -> bool:
        """Whether `others` was logged at all. A recorder sees only its own server."""
        return not _SEE_EVERY_TOOL.isdisjoint(self.seen_by)

    def headline(self) -> str:
        text = f"{self.client or 'unknown client'}, {self._amount()}"
        return f"{text}: {tally(self.outcomes)}" if self.log else text

    def brief_result(self) -> list[str]:
        return [self._amount()]

    def _amount(self) -> str:
        return f"{'at least ' if self.incomplete else ''}{counted(len(self.log), 'call')}"

    def facts(self) -> list[tuple[str, str]]:
        facts = [
            ("session", self.session),
            ("project", self.project),
            ("started", local_time(self.started)),
            ("client", " ".join(filter(None, (self.client, self.client_version)))),
            ("model", ", ".join(self.models)),
            ("effort", ", ".join(self.efforts)),
            ("seen by", ", ".join(self.seen_by)),
            ("calls", tally(self.calls)),
            ("never sent", tally(self.denied)),
            *(("shell", _with_exit_code(use)) for use in self.checker_runs),
        ]
        return [(label, value) for label, value in facts if value]

    def checkable_facts(self) -> Iterable[Fact]:
        return calls_facts(self)

    def finished_by(self, moment: datetime) -> str | None:
        """The calls that had ended by then, as a phrase. None if there were none."""
        calls = sum(
            (call.started or self.started) + timedelta(seconds=call.seconds or 0) <= moment
            for call in self.log
        )
        return counted(calls, "call") if calls else None

    def describe(self) -> dict[str, Any]:
        counts = {"calls": self.calls, "outcomes": self.outcomes, "denied": self.denied}
        return {**super().describe(), **counts}

    def discloses_names(self) -> bool:
        # Redaction for a private project drops the project together with every other name.
        return bool(self.project)

    def redacted(self, disclosure: Disclosure) -> Self:
        label = scrub if disclosure.names else _hiding(self.project, disclosure.hidden)

        def content(text: str | None) -> str | None:
            # Content is full of file and module names, so it needs both permissions.
            return _scrub_json(text) if text and disclosure.content and disclosure.names else None

        def labels(use: ToolUse) -> dict[str, Any]:
            return {"tool": label(use.tool), "server": use.server and label(use.server)}

        return structs.replace(
            self,
            project=self.project if disclosure.names else None,
            client=self.client and label(self.client),
            models=tuple(map(scrub, self.models)),
            servers={label(name): tuple(map(label, tools)) for name, tools in self.servers.items()},
            tools_offered=tuple(map(label, self.tools_offered)),
            findings=tuple(
                structs.replace(
                    finding,
                    message=label(finding.message),
                    file=PurePath(finding.file).name if finding.file and disclosure.names else None,
                )
                for finding in self.findings
            ),
            log=tuple(
                structs.replace(
                    call,
                    **labels(call),
                    arguments=content(call.arguments),
                    result=content(call.result),
                )
                for call in self.log
            ),
            others=tuple(
                structs.replace(use, **labels(use), command=content(use.command))
                for use in self.others
            ),
        )


def _with_exit_code(use: OtherUse) -> str:
    if use.exit_code is None:
        return f"{use.command} (no exit code logged)"
    return f"{use.command} (exit {use.exit_code}{', masked' if use.masked else ''})"


def _scrub_json(text: str) -> str:
    """After `\\n`, a path or a token looks like the middle of a word, so each line goes alone."""
    return "".join(map(scrub, re.split(r"(\\[nrt])", scrub(text.replace("\\/", "/")))))


def _hiding(project: str | None, hidden: re.Pattern[str] | None) -> Callable[[str], str]:
    """Scrubs a label, and takes out the repository's name: people name servers after it."""
    name = re.escape(project.rpartition("/")[2]) if project else "(?!)"
    names = rf"(?<![^\W_]){name}(?![^\W_])" + (f"|{hidden.pattern}" if hidden else "")
    return lambda text: re.sub(names, "private", scrub(text), flags=re.IGNORECASE)
