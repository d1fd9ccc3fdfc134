"""narya-mcp's own log: one line for each call, written as the call ends."""

from collections.abc import Iterable
from typing import Annotated, Any

from msgspec import Meta, Struct, convert

from agentkit.calls.answers import read_fields
from agentkit.calls.formats.log_file import LogFile
from agentkit.calls.session_log import (
    MADE_UP,
    SERVER_PREFIX,
    EpochSeconds,
    SessionLog,
    Step,
    canonical,
    from_epoch,
)


class _Entry(Struct):
    ts: EpochSeconds
    pid: int
    tool: str
    ms: Annotated[float, Meta(ge=0, le=1e11)]
    ok: bool
    args: Any = None
    reason: str | None = None
    summary: dict[str, Any] | None = None
    error: Any = None


def is_call_log(record: dict[str, Any]) -> bool:
    return {"ts", "pid", "tool", "ms", "ok"} <= record.keys()


def read_call_log(log: LogFile) -> Iterable[SessionLog]:
    """The log knows no agent's session, so each of the server's processes stands for one."""
    session_logs: dict[int, SessionLog] = {}

    def take(record: dict[str, Any]) -> None:
        entry = convert(record, _Entry)
        if entry.pid not in session_logs:
            session = f"{SERVER_PREFIX}narya-{from_epoch(entry.ts):%Y%m%d}-{entry.pid}"
            session_logs[entry.pid] = SessionLog(session, "server-log")
        session_log = session_logs[entry.pid]
        key = f"{MADE_UP}narya.{entry.pid}.{entry.ts}"
        while key in session_log.steps:
            key += "+"
        started, ended = from_epoch(entry.ts - entry.ms / 1000), from_epoch(entry.ts)
        step = Step(key, entry.tool, "narya", started, ended, canonical(entry.args))
        answer = {**(entry.summary or {}), "ok": entry.ok, "reason": entry.reason}
        step.answer(read_fields(answer), canonical({**answer, "error": entry.error}))
        session_log.begin(step)
        session_log.saw_time(started)
        session_log.saw_time(ended)

    log.read_records(take)
    return session_logs.values()
