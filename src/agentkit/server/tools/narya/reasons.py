"""Why a call failed: one of a closed set of 22, on which agents and logs can branch."""

from typing import Literal

from agentkit.checkers.narya.diagnostics import INTERRUPTED, Message
from agentkit.drivers.narya.pool import AllBusy
from agentkit.drivers.narya.questions import Denial
from agentkit.drivers.narya.timeline import OutOfStep
from agentkit.errors import AgentkitError
from agentkit.process.errors import DetailedError, LimitReached, ToolFailure
from agentkit.server.tools.tool import InternalError

Reason = Literal[
    "validation", "not_found", "busy", "unavailable", "internal",
    "timeout", "interrupted", "crashed", "memory_exhausted", "undo_desync", "narya_bug",
    "parse_error", "scope_error", "import_error", "type_mismatch", "elaboration_error",
    "unimplemented", "hole_not_found", "invalid_split", "holes_not_allowed", "open_holes",
    "narya_error",
]  # fmt: skip

# A whole code comes before its first three characters, which name its family.
_CODES: dict[Reason, str] = {
    "unimplemented": "E0100",
    "type_mismatch": "E0401 E0404 E0405 E0704 E1003",
    "holes_not_allowed": "E2002",
    "undo_desync": "E2500",
    "hole_not_found": "E3001",
    "open_holes": "E3002",
    "invalid_split": "I3005",
    "parse_error": "E02 E22",
    "scope_error": "E03 E26",
    "import_error": "E23",
    "validation": "E20",
    "elaboration_error": " ".join(f"E{family:02}" for family in (*range(4, 20), 21)),
}
_BY_CODE = {code: reason for reason, codes in _CODES.items() for code in codes.split()}


class NotFound(AgentkitError):
    """No such session or declaration."""


def reason_of_message(error: Message) -> Reason:
    if error.text == INTERRUPTED:  # It has the code of a parse error.
        return "interrupted"
    if error.severity == "bug":
        return "narya_bug"
    code = error.code or ""
    return _BY_CODE.get(code) or _BY_CODE.get(code[:3], "narya_error")


def reason_of_error(error: AgentkitError) -> Reason:
    match error:
        case Denial():
            return reason_of_message(error.errors[0])
        case LimitReached(limit="time"):
            return "timeout"
        case LimitReached(limit="memory"):
            return "memory_exhausted"
        case OutOfStep():
            return "undo_desync"
        case InternalError():
            return "internal"
        case ToolFailure():
            return "unavailable" if error.details["event"] == "spawn-failure" else "crashed"
        case AllBusy():
            return "busy"
        case NotFound() | DetailedError(details={"pathError": {"problem": "missing"}}):
            return "not_found"
        case DetailedError():
            return "validation"
    return "unavailable"  # The project's settings cannot be read.
