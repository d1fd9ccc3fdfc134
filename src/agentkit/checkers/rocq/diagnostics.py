"""The output of `coqc` and of `rocq compile`, read as diagnostics. Columns count bytes."""

import re
from collections.abc import Iterable, Iterator

from agentkit.checkers.diagnostics import MAX_MESSAGE_LINES, Diagnostic

_PLACE = re.compile(
    r'File "(?:\./)?(?P<file>[^"]+)", lines? (?P<line>\d{1,9})(?:-(?P<end_line>\d{1,9}))?, '
    r"characters (?P<column>\d{1,9})-(?P<end_column>\d{1,9}):$"
)
_LEVEL = re.compile(r"(Error|Warning):\s*")
# Without a place, only Coq's own wording tells its errors from any other program's.
_UNLOCATED = re.compile(r"Error: (?:There are pending proofs|Can't find file|Out of memory)")
_CLOSING = re.compile(r"(?:COQ|ROCQ)[A-Z]* |(?:\S*/)?(?:coqc|rocq) |g?make(?:\[\d+\])?: ")
_CATEGORY = re.compile(r"\[([\w-]{1,80}),[\w,.\s-]{1,200}\]$")


def parse_diagnostics(lines: Iterable[str]) -> Iterator[Diagnostic]:
    place: re.Match[str] | None = None
    body: list[str] = []
    for line in lines:
        found = _PLACE.match(line)
        if found or _CLOSING.match(line) or (body and _LEVEL.match(line)):
            if body:
                yield _diagnostic(place, body)
            place, body = found, []
        opens = _LEVEL.match(line) if place else _UNLOCATED.match(line)
        if opens or 0 < len(body) < MAX_MESSAGE_LINES:
            body.append(line)
    if body:
        yield _diagnostic(place, body)


def _diagnostic(place: re.Match[str] | None, body: list[str]) -> Diagnostic:
    message = _LEVEL.sub("", "\n".join(body), count=1).strip()
    category = _CATEGORY.search(message)
    return Diagnostic(
        file=place["file"] if place else None,
        line=int(place["line"]) if place else None,
        column=int(place["column"]) + 1 if place else None,
        end_line=int(place["end_line"] or place["line"]) if place else None,
        end_column=int(place["end_column"]) + 1 if place else None,
        severity="error" if body[0].startswith("Error") else "warning",
        code=category[1] if category else None,
        message=message,
    )
