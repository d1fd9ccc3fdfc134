"""A run of calls while it is being extended."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import TypeVar

from msgspec import structs

from agentkit.calls.findings import SERVER_UNUSED, SUBAGENTS_MISSING, server_unused
from agentkit.calls.session_log import NAMELESS, SessionLog, Use
from agentkit.runs.calls import Call, CallsRun, OtherUse
from agentkit.runs.record import Finding

Item = TypeVar("Item")

# Past this a session goes on in a further run, so that each stays within a run file's limit.
MAX_RUN_CHARACTERS = 10_000_000
_CHARACTERS_PER_USE = 100
_LAST = datetime.max.replace(tzinfo=UTC)


class OpenRun:
    def __init__(self, run: CallsRun, stored: bool, frozen: bool = False) -> None:
        self.run = run
        self.stored = run if stored else None
        self.frozen = frozen
        """Whether it must not change: a report cites it, or its store cannot be written."""
        self.touched = False
        self.gave_away = False
        """Whether something of it has moved to another session's run."""
        self.uses: dict[str, Use] = {}
        self._aliases: dict[str, str] = {}
        self._characters = 0
        uses: tuple[Use, ...] = (*run.log, *run.others)
        for use in uses:
            self.put(use)

    @property
    def can_grow(self) -> bool:
        return not self.frozen and self._characters < MAX_RUN_CHARACTERS

    @property
    def is_nameless(self) -> bool:
        return not self.run.session_named and (self.run.session or "").startswith(NAMELESS)

    @property
    def calls(self) -> list[Call]:
        return [use for use in self.uses.values() if isinstance(use, Call)]

    def find(self, key: str) -> Use | None:
        return self.uses.get(self._aliases.get(key, key))

    def put(self, use: Use) -> None:
        if use.key not in self.uses:
            self._characters += _CHARACTERS_PER_USE + len(use.key) + len(use.tool)
            if isinstance(use, Call):
                self._characters += len(use.arguments or "") + len(use.result or "")
            elif use.command:
                self._characters += len(use.command)
        self.uses[use.key] = use
        for alias in use.aliases:
            self._aliases[alias] = use.key

    def learn(
        self, session_log: SessionLog, servers: Iterable[str], findings: Sequence[Finding]
    ) -> None:
        """Take in what the log says of the session as a whole."""
        run = self.run
        # A recorder can only repeat what the client calls itself on the wire.
        trusted = session_log.witness != "recorder" or not run.client
        kept = [each for each in run.findings if not each.file or each.file != session_log.origin]
        self.run = structs.replace(
            run,
            ended=max(filter(None, (run.ended, session_log.ended)), default=None),
            session_named=run.session_named or session_log.session_named,
            scripted=run.scripted or session_log.scripted,
            client=(trusted and session_log.client) or run.client,
            client_version=run.client_version or session_log.client_version,
            models=_union(run.models, session_log.models),
            efforts=_union(run.efforts, session_log.efforts),
            seen_by=_union(run.seen_by, [session_log.witness]),
            servers=_merged_servers(
                run.servers, {each: session_log.servers[each] for each in servers}
            ),
            findings=_union(kept, findings),
        )

    def inherit(self, other: CallsRun) -> None:
        """Take in what holds for any calls that come from the other run."""
        self.run = structs.replace(
            self.run,
            scripted=self.run.scripted or other.scripted,
            client_version=self.run.client_version or other.client_version,
            seen_by=_union(self.run.seen_by, {"recorder"} & set(other.seen_by)),
            servers=_merged_servers(self.run.servers, other.servers),
            findings=_union(self.run.findings, [each for each in other.findings if not each.file]),
        )

    def begin_by(self, moment: datetime | None) -> None:
        if moment and moment < self.run.started:
            self.run = structs.replace(self.run, started=moment)

    def finished(self, siblings: Sequence["OpenRun"]) -> CallsRun:
        """The run to store. `siblings` are all of its session's runs, oldest first."""
        uses = sorted(self.uses.values(), key=lambda use: use.started or _LAST)
        self.begin_by(next((use.started for use in uses if use.seen_by != ("copy",)), None))
        has_transcript = any("transcript" in open_run.run.seen_by for open_run in siblings)
        gaps = [
            finding
            for finding in self.run.findings
            if finding.rule != SERVER_UNUSED
            and not (has_transcript and finding == SUBAGENTS_MISSING)
        ]
        unused = self._unused_servers(siblings) if siblings[0] is self and not gaps else []
        return structs.replace(
            self.run,
            tools_offered=tuple(
                sorted({tool for each in self.run.servers.values() for tool in each})
            ),
            incomplete=bool(gaps),
            findings=(*gaps, *map(server_unused, unused)),
            log=tuple([use for use in uses if isinstance(use, Call)]),
            others=tuple([use for use in uses if isinstance(use, OtherUse)]),
        )

    def _unused_servers(self, siblings: Sequence["OpenRun"]) -> list[str]:
        called = {(call.server, call.tool) for open_run in siblings for call in open_run.calls}
        # The recorder's name for a server need not be the client's, but its tools are the same.
        return [
            server
            for server, tools in self.run.servers.items()
            if not any(name == server or tool in tools for name, tool in called)
        ]


def _union(first: Iterable[Item], second: Iterable[Item]) -> tuple[Item, ...]:
    return tuple(dict.fromkeys((*first, *second)))


def _merged_servers(
    known: dict[str, tuple[str, ...]], seen: dict[str, set[str]] | dict[str, tuple[str, ...]]
) -> dict[str, tuple[str, ...]]:
    return {
        server: tuple(sorted({*known.get(server, ()), *seen.get(server, ())}))
        for server in sorted({*known, *seen})
    }
