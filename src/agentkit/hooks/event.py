"""What Claude Code, Codex and Gemini CLI send to a hook, and the answers that all three read."""

import json
from pathlib import Path
from typing import BinaryIO, NamedTuple

from agentkit.errors import AgentkitError

MAX_EVENT_BYTES = 16 * 1024 * 1024

Answer = dict[str, object]


class Event(NamedTuple):
    session: str
    folder: Path
    transcript: str | None = None
    source: str | None = None
    """Why a session starts: `startup`, `resume`, `clear` or `compact`."""


def read_event(stream: BinaryIO) -> Event:
    remedy = "An agent client runs this command, and sends one JSON object on stdin."
    data = b"" if stream.isatty() else stream.read(MAX_EVENT_BYTES + 1)
    if len(data) > MAX_EVENT_BYTES:
        raise AgentkitError(f"its input is over the limit of {MAX_EVENT_BYTES:,} bytes", remedy)
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise AgentkitError("its input is not JSON", remedy) from error
    entries = fields.items() if isinstance(fields, dict) else ()
    texts = {key: value for key, value in entries if isinstance(value, str) and value}
    if "session_id" not in texts:
        raise AgentkitError("its input has no `session_id`", remedy)
    return Event(
        texts["session_id"],
        Path(texts.get("cwd", ".")),
        texts.get("transcript_path"),
        texts.get("source"),
    )


def tell_agent_at_start(text: str) -> Answer:
    return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}


def block_stop(reason: str) -> Answer:
    return {"decision": "block", "reason": reason}


def tell_user(text: str) -> Answer:
    return {"systemMessage": text}
