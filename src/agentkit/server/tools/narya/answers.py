"""The Narya driver's values as JSON. Positions count from 1, and an end is exclusive."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from agentkit.checkers.narya.arguments import flags_asked_for
from agentkit.checkers.narya.commands import Command
from agentkit.checkers.narya.diagnostics import Message
from agentkit.checkers.narya.hazards import Gap
from agentkit.drivers.narya.kept import OpenHole
from agentkit.drivers.narya.target import Target
from agentkit.drivers.types import Span
from agentkit.server.tools.answers import Answer
from agentkit.server.tools.narya.reasons import reason_of_message

LIMIT_REMEDY = (
    "Look for a term that computes too much or for ever, and state that step as a lemma. Or raise "
    "`timeout`, or `server.max_memory_mb` in agentkit.yaml. A session can still be used."
)


def without_blanks(answer: Answer) -> Answer:
    """Less the keys that have nothing to say. A count of zero has."""
    return {key: value for key, value in answer.items() if value not in (None, "", [], ())}


def describe_message(message: Message) -> Answer:
    keys = ("severity", "code", "file", "line", "column", "end_line", "end_column")
    return without_blanks({key: getattr(message, key) for key in keys} | {"message": message.text})


def describe_messages(messages: Iterable[Message]) -> list[Answer]:
    """The errors and the warnings."""
    return [describe_message(each) for each in messages if each.is_complaint]


def describe_no(errors: Sequence[Message]) -> Answer:
    reason = reason_of_message(errors[0])
    answer = {"ok": False, "reason": reason, "error": errors[0].text.partition("\n")[0]}
    if reason == "interrupted":
        answer |= {"interrupted": True, "hint": LIMIT_REMEDY}
    return answer


def describe_errors(errors: Sequence[Message]) -> Answer:
    return {**describe_no(errors), "errors": describe_messages(errors)}


def describe_command(command: Command) -> Answer:
    return without_blanks({"line": command.line, "keyword": command.keyword, "name": command.name})


def describe_span(span: Span) -> Answer:
    keys = ("line", "column", "end_line", "end_column")
    return dict(zip(keys, (*span.start, *span.end), strict=True))


def describe_holes(holes: Iterable[OpenHole], file: Path | None) -> list[Answer]:
    return [
        {"hole": each.number, "at": _site(each, file), "context": each.context, "type": each.type}
        for each in holes
    ]


def describe_gaps(gaps: Iterable[tuple[Path, Gap]]) -> list[Answer]:
    return [
        {"file": file, "line": gap.line, "kind": gap.kind, "name": gap.name} for file, gap in gaps
    ]


def describe_flags(target: Target, text: str) -> Answer:
    """Narya ignores what a file's first line asks Emacs for, and so does the gate."""
    answer: Answer = {"flags": target.flags} if target.flags else {}
    if not {*(asked := flags_asked_for(text))} <= {*target.flags}:
        answer["flags_warning"] = (
            f"The file asks ProofGeneral for `{' '.join(asked)}`. To check it so, pass them to "
            "the gate's Narya and run the gate, or set `server.narya_flags` in agentkit.yaml."
        )
    return answer


def _site(hole: OpenHole, file: Path | None) -> Answer:
    if hole.origin == "file" and hole.span:
        return {"file": file, **describe_span(hole.span)}
    return {"source": hole.origin}
