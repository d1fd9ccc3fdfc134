"""The logs that can be imported. A new format is one module and one line in FORMATS."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, NamedTuple

from agentkit.calls.formats import claude, codex, codex_stream, gemini, narya, opencode
from agentkit.calls.formats.log_file import LogFile
from agentkit.calls.formats.unpacking import UnreadableLogError
from agentkit.calls.lenient_json import parse
from agentkit.calls.session_log import SessionLog

LINES_TO_RECOGNISE = 200
UNKNOWN_FORMAT = "unknown format"


class Format(NamedTuple):
    name: str
    recognises: Callable[[dict[str, Any]], bool]
    """Whether this record can only come from a log of this format."""
    read: Callable[[LogFile], Iterable[SessionLog]]


FORMATS = (
    Format("Claude Code transcript", claude.is_transcript, claude.read_transcript),
    Format("Claude Code stream", claude.is_stream, claude.read_stream),
    Format("Codex rollout", codex.is_rollout, codex.read_rollout),
    Format("Codex stream", codex_stream.is_stream, codex_stream.read_stream),
    Format("Gemini CLI chat", gemini.is_chat, gemini.read_chat),
    Format("Gemini CLI stream", gemini.is_stream, gemini.read_stream),
    Format("opencode export", opencode.is_export, opencode.read_export),
    Format("opencode stream", opencode.is_stream, opencode.read_stream),
    Format("narya-mcp call log", narya.is_call_log, narya.read_call_log),
)


def read_log(log: LogFile) -> list[SessionLog]:
    """What the log shows. It never reads as empty because it was not understood."""
    known = _recognise(log)
    session_logs = list(known.read(log))
    if log.findings and not session_logs:
        raise UnreadableLogError(f"a damaged {known.name}, of which no entry can be read")
    for session_log in session_logs:
        session_log.cut_names()
        session_log.origin = log.name
        session_log.findings += log.findings
    return session_logs


def _recognise(log: LogFile) -> Format:
    problem = "empty"
    for _, line in islice(log.lines(), LINES_TO_RECOGNISE):
        record = parse(line)
        if isinstance(record, dict):
            for candidate in FORMATS:
                if candidate.recognises(record):
                    return candidate
        if record is not None:
            problem = UNKNOWN_FORMAT
        elif problem == "empty" and line.strip():
            problem = f"{UNKNOWN_FORMAT}: it is not valid JSON, or was cut short"
    if log.findings and problem == "empty":
        problem = "a damaged archive, or one entry that is past the limits"
    raise UnreadableLogError(problem)
