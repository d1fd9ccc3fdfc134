"""What Claude Code wraps around a tool's result: denials, spill files and background tasks."""

import re
from contextlib import suppress
from pathlib import Path

from agentkit.calls.answers import read_answer, read_client_error, read_remains, text_of
from agentkit.calls.formats.claude_records import SHELL_DETAILS, Block, Record
from agentkit.calls.formats.log_file import MAX_RECORD_BYTES
from agentkit.calls.lenient_json import JSON_ERRORS, decode, parse
from agentkit.calls.outcomes import ending
from agentkit.calls.session_log import Step, Stop

_STOPS: tuple[tuple[Stop, re.Pattern[str]], ...] = (
    ("unknown-tool", re.compile(r"(?:<tool_use_error>)?Error: No such tool available")),
    (
        "denied",
        re.compile(
            r"Claude requested permissions|Permission (?:to use|for this)|(?:Hook )?PreToolUse:"
        ),
    ),
    ("not-started", re.compile(r'<tool_use_error>|MCP server "[^"]*" is not connected')),
)
# The same words stand for a call that was refused, and for one that was interrupted.
_USER_SAID_NO = re.compile(r"The user doesn't want to|\[Request interrupted by user|Interrupted by")
_BACKGROUND = re.compile(r'MCP tool "[^"]*" is still running.{0,80}? as task (\w+)')
_SPILLED = ("<persisted-output>", "Error: result (")
_SPILL_FILE = re.compile(r"/tool-results/(\w[\w.-]{0,200}\w)")
_EXIT_CODE = re.compile(r"Exit code (\d{1,3})\b")
_TASK_EXIT_CODE = re.compile(r"exit code (\d{1,3})\)?$")
_SCHEMA_ADVICE = "\n\nThis tool's input schema"


class Results:
    """Ends the steps of one log."""

    def __init__(self, log: Path) -> None:
        self._log = log
        self.background: dict[str, Step] = {}
        """By task ID, the steps whose result is still to come in a notification."""
        self.refused_by_user: list[Step] = []

    def take(self, step: Step, block: Block, record: Record) -> None:
        step.ended = record.timestamp
        if block.is_error:
            self._take_error(step, text_of(parse(block.content)), record)
        elif step.server:
            self._take_answer(step, text_of(parse(block.content)), record)
        elif step.command:
            self._take_shell_success(step, record)

    def take_notification(self, text: str, record: Record) -> None:
        if "<task-notification>" not in text:
            return
        for notice in text.split("<task-notification>")[1:]:
            step = self.end_task(_tag(notice, "task-id"), _tag(notice, "summary"), record)
            if step and step.server:
                status = _tag(notice, "status")
                result = _tag(notice, "result") or _tag(notice, "summary")
                if status == "completed":
                    self._take_answer(step, result, record)
                elif status == "failed":
                    step.answer(read_client_error(result), result)
                else:
                    step.ending = ending("cancelled")

    def end_task(self, task: str, summary: str, record: Record) -> Step | None:
        if step := self.background.pop(task, None):
            step.ended = record.timestamp
            if code := _TASK_EXIT_CODE.search(summary[-30:]):
                step.exit_code = int(code[1])
        return step

    def _take_error(self, step: Step, text: str, record: Record) -> None:
        notes = record.tool_result_meta or ()
        if _USER_SAID_NO.match(text):
            self.refused_by_user.append(step)
        elif stop := next((stop for stop, words in _STOPS if words.match(text)), None):
            step.stopped = stop
        elif record.denial or any(note.non_execution_kind for note in notes):
            step.stopped = "denied"
        elif step.server:
            text = text.partition(_SCHEMA_ADVICE)[0]
            step.answer(read_client_error(text), text)
        elif step.command and (code := _EXIT_CODE.match(text)):
            step.exit_code = int(code[1])

    def _take_answer(self, step: Step, text: str, record: Record) -> None:
        if text.startswith(_SPILLED):
            whole = self._spilled(text, record)
            step.answer(read_answer(whole) if whole else read_remains(text), whole or text)
        elif moved := _BACKGROUND.match(text):
            self._send_to_background(moved[1], step)
        else:
            step.answer(read_answer(text), text)

    def _take_shell_success(self, step: Step, record: Record) -> None:
        step.exit_code = 0
        with suppress(*JSON_ERRORS):
            details = decode(
                record.details if record.session else record.tool_use_result, SHELL_DETAILS
            )
            if details.background_task_id:
                self._send_to_background(details.background_task_id, step)
            elif details.interrupted or details.return_code_interpretation:
                step.exit_code = None

    def _send_to_background(self, task: str, step: Step) -> None:
        step.ended = step.exit_code = None
        self.background[task] = step

    def _spilled(self, notice: str, record: Record) -> str | None:
        """The whole of a result that was too large for the model."""
        kept = text_of(parse(record.details if record.session else record.tool_use_result))
        if kept and not kept.startswith(_SPILLED):
            return kept
        name = _SPILL_FILE.search(notice)
        if not name:
            return None
        # Only ever beside the log: the path in the notice is of the machine that wrote it.
        beside = self._log.with_name(self._log.name.partition(".")[0])
        above = (folder.parent for folder in self._log.parents if folder.name == "subagents")
        for path in (folder / "tool-results" / name[1] for folder in (beside, *above)):
            with suppress(OSError):
                if path.is_file() and path.stat().st_size < MAX_RECORD_BYTES:
                    text = path.read_bytes().decode(errors="replace")
                    return (text.startswith("[") and text_of(parse(text))) or text
        return None


def _tag(text: str, name: str) -> str:
    return text.partition(f"<{name}>")[2].rpartition(f"</{name}>")[0].strip()
