"""Reading a server's answer for how the call ended. No exit code decides that alone."""

import re
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct

from agentkit.calls.lenient_json import JSON_ERRORS, decode, parse
from agentkit.calls.outcomes import SERVER_LEFT, Ending, ending
from agentkit.runs.identity import GENERATED_RUN_ID

MAX_CODES = 20
_PROSE_READ = 2000
_AGDA_SAID_NO = 42
_NOT_STARTED, _KILLED_UNDER_A_SHELL = (126, 127), 137
_JSON_RPC_INTERNAL_ERROR = -32603

# fmt: off
_NARYA_REASONS = {
    "busy": "unavailable", "unavailable": "unavailable", "internal": "internal-error",
    "timeout": "timeout", "crashed": "crash", "memory_exhausted": "killed",
    "undo_desync": "internal-error", "narya_bug": "crash",
    "validation": "invalid-arguments", "not_found": "not-found",
    "interrupted": "cancelled",
    "parse_error": "parse-error", "scope_error": "scope-error", "import_error": "import-error",
    "type_mismatch": "type-error", "elaboration_error": "type-error",
    "holes_not_allowed": "unsolved", "open_holes": "unsolved",
    "unimplemented": "checker-error", "hole_not_found": "checker-error",
    "invalid_split": "checker-error", "narya_error": "checker-error",
}
# fmt: on
_FAULTS = {"timeout": "timeout", "crash": "crash", "spawn-failure": "unavailable"}


def _table(*rows: tuple[str, str]) -> tuple[tuple[str, re.Pattern[str]], ...]:
    return tuple((reason, re.compile(pattern, re.IGNORECASE)) for reason, pattern in rows)


# In each table the first row that matches wins.
_CODE_REASONS = _table(
    ("import-error", r"Library|FileNotFound|TopLevelModule|ModuleNameDoesntMatch|CyclicModule"),
    ("scope-error", r"NotInScope|Ambiguous|Clashing|NoSuchModule|unknownIdentifier"),
    ("parse-error", r"Parse"),
    ("unsolved", r"Unsolved"),
    ("type-error", r"Unequal|Mismatch|ShouldBe|CannotApply|SplitError|ConstructorDoesNot"),
)
_PROSE_REASONS = _table(
    ("internal-error", r"internal (?:server )?error|unexpected error|^Error executing tool \S+$"),
    ("unknown-tool", r"unknown tool|no such tool|tool \S+ (?:not found|is not exposed)"),
    ("invalid-arguments", r"invalid (?:arg|param)|validation error|missing (?:required|arg)"),
    ("bad-path", r"no (?:such )?file|file not found|does not exist|not a (?:regular )?file"),
    ("not-found", r"no (?:such )?(?:hole|goal|corpus)"),
    ("timeout", r"\btimed out\b"),
    ("crash", r"\bcrashed\b"),
)
_CLIENT_TIMEOUT = re.compile(
    r'^MCP server "[^"]*" tool "[^"]*" timed out|timed out awaiting|Request timed out'
)
_CONNECTION_LOST = re.compile(r"(?:Connection|Transport) closed")
_RELAYED_ERROR = re.compile(r"(?:^MCP error|Mcp error:) (-\d{1,6}): ")
_CODE = re.compile(r"[A-Za-z][A-Za-z0-9_.]{0,79}")
_SURVIVING_FIELD = re.compile(r'"(success|timedOut)\\{0,7}": ?(true|false)')


class _Answer(Struct, gc=False, rename="camel"):
    """The keys that agda-mcp, narya-mcp and the built-in server use. Any may hold anything."""

    success: Any = None
    status: Any = None
    timed_out: Any = None
    event: Any = None
    limit: Any = None
    verdict: Any = None
    diagnostics: Any = None
    output_tail: Any = None
    masked_failure: Any = None
    remaining_holes: Any = None
    error: Any = None
    outcome: Any = None
    root_mismatch: Any = None
    path_error: Any = None
    file_changed: Any = None
    receipt: Any = None
    gate: Any = None
    ok: Any = None
    reason: Any = None
    clean: Any = None
    typechecked: Any = None
    errors: Any = None
    messages: Any = None
    first_error_code: Any = msgspec.field(default=None, name="first_error_code")

    @property
    def exit_code(self) -> int | None:
        code = self.verdict.get("exitCode") if isinstance(self.verdict, dict) else None
        return code if isinstance(code, int) else None


_ANSWER = msgspec.json.Decoder(_Answer)


def text_of(content: Any) -> str:
    """The first text of MCP content, which is a string or a list of blocks."""
    if isinstance(content, list):
        texts = (block.get("text") for block in content if isinstance(block, dict))
        content = next(filter(None, texts), "")
    return content if isinstance(content, str) else ""


def read_result(result: dict[str, Any]) -> tuple[Ending, str]:
    """An MCP result's ending, and the text that decided it."""
    text = text_of(result.get("content"))
    structured = result.get("structuredContent") or result.get("structured_content")
    # The Python SDK repeats a tool's plain text as {"result": text}.
    if isinstance(structured, dict) and not text.startswith("{") and set(structured) != {"result"}:
        text = msgspec.json.encode(structured).decode()
    return (read_error(text) if result.get("isError") else read_answer(text)), text


def read_answer(text: str) -> Ending:
    """The ending of an ordinary result, which may still be a rejection or a failure."""
    text = text.lstrip()
    if not text.startswith("{"):
        return ending("answered")
    try:
        return _judge(decode(text, _ANSWER))
    except JSON_ERRORS:
        # `{A : Set} → A` is an answer. JSON that does not parse was cut by the client.
        return read_remains(text) if text[1:].lstrip().startswith('"') else ending("answered")


def read_fields(fields: dict[str, Any]) -> Ending:
    return _judge(msgspec.convert(fields, _Answer))


def read_remains(text: str) -> Ending:
    """The ending of an answer that was cut, if its verdict survived."""
    found = set(_SURVIVING_FIELD.findall(text))
    if ("timedOut", "true") in found:
        return ending("timeout")
    verdicts = {value for key, value in found if key == "success"}
    if len(verdicts) != 1:
        return ending("unreadable")
    return ending("checked" if verdicts == {"true"} else "checker-error")


def read_error(text: str) -> Ending:
    """The ending of a result marked `isError`."""
    start = text.find("{", 0, _PROSE_READ)
    # An SDK may put its own words before the tool's JSON.
    fields = parse(text[start:]) if start >= 0 else None
    if not isinstance(fields, dict):
        return _read_prose(text)
    answer = msgspec.convert(fields, _Answer)
    if answer.root_mismatch:
        return ending("wrong-root")
    if answer.path_error:
        return ending("bad-path")
    if answer.file_changed:
        return ending("file-changed")
    if (judged := _judge(answer)).outcome != "ok":
        return judged
    return _read_prose(answer.error if isinstance(answer.error, str) else text[:start])


def read_protocol_error(code: object, message: str) -> Ending:
    """The ending of a JSON-RPC error. Nothing was judged, whatever it says."""
    if (told := _read_prose(message)).outcome == "failed":
        return told
    return ending("internal-error" if code == _JSON_RPC_INTERNAL_ERROR else "protocol-error")


def read_client_error(text: str) -> Ending:
    """The ending of a call that a transcript shows as an error, in the client's own words."""
    head = "" if text.startswith("{") else text[:_PROSE_READ]
    if _CLIENT_TIMEOUT.search(head):
        return ending("client-timeout")
    if _CONNECTION_LOST.search(head):
        return SERVER_LEFT
    if relayed := _RELAYED_ERROR.search(head):
        return read_protocol_error(int(relayed[1]), head[relayed.end() :])
    return read_error(text)


def _read_prose(text: str) -> Ending:
    return ending(_look_up(_PROSE_REASONS, text[:_PROSE_READ]) or "bad-request")


def _judge(answer: _Answer) -> Ending:
    errors, codes = _codes(answer)
    reason = _fault(answer) or _rejection(answer, errors) or _acceptance(answer)
    named = isinstance(answer.receipt, str) and GENERATED_RUN_ID.fullmatch(answer.receipt)
    return ending(reason, codes, answer.receipt if named else None)


def _fault(answer: _Answer) -> str | None:
    if answer.timed_out is True:
        return "timeout"
    if answer.limit == "memory":
        return "killed"
    for word in (answer.event, answer.status):
        if isinstance(word, str) and word in _FAULTS:
            return _FAULTS[word]
    if answer.ok is False and isinstance(answer.reason, str):
        return _NARYA_REASONS.get(answer.reason)
    code = answer.exit_code
    if code is not None and code < 0:
        return "unavailable" if code == -1 else "killed"
    if answer.success is not False or answer.diagnostics or answer.masked_failure or code == 0:
        return None
    if code == _KILLED_UNDER_A_SHELL:
        return "killed"
    # A link check, say, has no checker to speak for it. Its own code is its answer.
    if isinstance(answer.gate, dict) and answer.gate.get("checksProofs") is False:
        return "unavailable" if code in _NOT_STARTED else None
    # Older servers send no tail. There, only Agda's own code shows that Agda judged.
    silent = answer.output_tail or code not in (None, _AGDA_SAID_NO)
    return "no-diagnostics" if silent else None


def _rejection(answer: _Answer, errors: list[str]) -> str | None:
    if answer.masked_failure is True:
        return "masked-failure"
    if not (
        answer.success is False
        or answer.ok is False
        or answer.status == "type_error"
        or answer.outcome == "error"
        or isinstance(answer.error, dict)
    ):
        return None
    if errors and (reason := _reason_of_code(errors[0])):
        return reason
    return "type-error" if answer.status == "type_error" else "checker-error"


def _acceptance(answer: _Answer) -> str:
    if answer.clean is False or answer.verdict == "not clean":
        return "not-clean"
    if answer.status == "ok":
        left = answer.remaining_holes or answer.exit_code == _AGDA_SAID_NO
        return "holes-remain" if left else "checked"
    is_audited = answer.verdict == "clean" and answer.typechecked is not False
    clean = answer.success is True or answer.clean is True or is_audited
    return "checked" if clean else "answered"


def _codes(answer: _Answer) -> tuple[list[str], tuple[str, ...]]:
    """The errors' codes, and then every distinct code. What is no code could be source text."""
    lists = (answer.diagnostics, answer.errors, answer.messages)
    found = [each for listed in lists if isinstance(listed, list) for each in listed]
    if answer.error:
        found.append(answer.error)
    if answer.first_error_code:
        found.append({"code": answer.first_error_code})
    if not found:
        return [], ()
    coded = [
        (code, each.get("severity", "error"))
        for each in found
        if isinstance(each, dict)
        and isinstance(code := each.get("code"), str)
        and _CODE.fullmatch(code)
    ]
    errors = [code for code, severity in coded if severity == "error"]
    return errors, tuple(dict(coded))[:MAX_CODES]


@lru_cache(maxsize=256)
def _reason_of_code(code: str) -> str | None:
    return _look_up(_CODE_REASONS, code)


def _look_up(table: tuple[tuple[str, re.Pattern[str]], ...], text: str) -> str | None:
    return next((reason for reason, pattern in table if pattern.search(text)), None)
