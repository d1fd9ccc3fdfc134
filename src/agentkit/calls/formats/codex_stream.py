"""The output of `codex exec --json`. It has no times, and its IDs start afresh in each run."""

import hashlib
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct, convert

from agentkit.calls.findings import SUBAGENTS_MISSING
from agentkit.calls.formats.codex_items import Item, is_tool_item, step_of
from agentkit.calls.formats.log_file import LogFile
from agentkit.calls.session_log import MADE_UP, SessionLog, Step
from agentkit.project.clients import CODEX
from agentkit.runs.calls import Witness

_KEY_DIGITS = 16


class _Opening(Struct):
    thread_id: str


def is_stream(record: dict[str, Any]) -> bool:
    kind = record.get("type")
    return (kind == "thread.started" and "thread_id" in record) or (
        kind in ("item.started", "item.completed") and "item" in record
    )


def read_stream(log: LogFile) -> Iterable[SessionLog]:
    reader = _Reader(log.path.name)
    log.read_records(reader.take)
    reader.end_turn("partial-stream")
    return reader.session_logs


class _Reader:
    """Keys are digests of the stream's own text, so they are the same in any copy of it.

    A finished turn is known by all of its text. An unfinished one has yet to get there, so it is
    another witness, whose calls are paired with the finished turn's like any other log's.
    """

    def __init__(self, session: str) -> None:
        self.session_logs: list[SessionLog] = []
        self._session = session
        self._digest = hashlib.sha256()
        self._steps: dict[str, Step] = {}
        self._turns_seen: set[str] = set()
        self._delegated = False

    def take(self, record: dict[str, Any]) -> None:
        if record.get("type") == "thread.started":
            self.end_turn("partial-stream")
            self._session = convert(record, _Opening).thread_id
            self._digest = hashlib.sha256()
        self._digest.update(msgspec.json.encode(record))
        if record.get("type") in ("turn.completed", "turn.failed"):
            self.end_turn("stream")
        elif is_tool_item(record.get("item")):
            item = convert(record["item"], Item)
            self._delegated |= item.tool == "spawn_agent" and not item.server
            known = self._steps.get(item.id)
            self._steps[item.id] = step_of(item, known.key if known else self._key())

    def end_turn(self, witness: Witness) -> None:
        if witness == "partial-stream" and not self._steps:
            return
        session_log = SessionLog(self._session, witness, CODEX.title)
        # One file can hold the same turn twice, if the model did the same twice.
        while self._key() in self._turns_seen:
            self._digest.update(b"again")
        self._turns_seen.add(self._key())
        for number, step in enumerate(self._steps.values()):
            if witness == "stream":
                step.key = f"{self._key()}.{number}"
            session_log.begin(step)
        if self._delegated:
            session_log.findings.append(SUBAGENTS_MISSING)
        self.session_logs.append(session_log)
        self._steps, self._delegated = {}, False

    def _key(self) -> str:
        return MADE_UP + self._digest.hexdigest()[:_KEY_DIGITS]
