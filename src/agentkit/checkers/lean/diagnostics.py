"""The output of `lean` and of `lake`, read as diagnostics."""

import re
from collections.abc import Iterable, Iterator

from agentkit.checkers.diagnostics import MAX_MESSAGE_LINES, Diagnostic

_PLACE = r"(?P<file>\S.{0,1000}?\.lean):(?P<line>\d{1,9}):(?P<column>\d{1,9})(?:-\d+:\d+)?: "
_LEVEL = r"(?P<level>error|warning|info)(?:\((?P<code>[\w.]{1,80})\))?: "
_OPENINGS = tuple(
    re.compile(pattern)
    for pattern in (
        _LEVEL + _PLACE,
        _PLACE + _LEVEL,
        _LEVEL + r"(?=.{0,1000}(?:bad import|no such file|unknown (?:target|package)|not found))",
    )
)
_CLOSING = re.compile(
    r"(?:error|warning|info|trace): |[✔✖⚠ℹ] \[|Build completed|Some required |g?make(?:\[\d+\])?: "
)
_KINDS = {
    "sorry": r"declaration uses ['`]sorry",
    "exit": "using 'exit'",
    "unusedVariables": "unused variable|Variable name .{1,200} is not explicitly referenced",
    "deprecated": ".{0,200} has been deprecated",
    "unknownModule": "unknown module prefix|.{0,1000}bad import|object file .* does not exist",
}
_WORDING = re.compile("|".join(f"(?P<{code}>{words})" for code, words in _KINDS.items()))


def parse_diagnostics(lines: Iterable[str]) -> Iterator[Diagnostic]:
    opening: re.Match[str] | None = None
    body: list[str] = []
    for line in lines:
        found = next(filter(None, (pattern.match(line) for pattern in _OPENINGS)), None)
        if found or _CLOSING.match(line):
            if opening and opening["level"] != "info":
                yield _diagnostic(opening, body)
            opening, body = found, [line[found.end() :]] if found else []
        elif opening and len(body) < MAX_MESSAGE_LINES:
            body.append(line)
    if opening and opening["level"] != "info":
        yield _diagnostic(opening, body)


def _diagnostic(opening: re.Match[str], body: list[str]) -> Diagnostic:
    message = "\n".join(body).strip()
    wording = _WORDING.match(message)
    file = opening.groupdict().get("file")
    return Diagnostic(
        file=file and re.sub(r"^(?:\./)+", "", file),
        line=int(opening["line"]) if file else None,
        column=int(opening["column"]) + 1 if file else None,
        severity="error" if opening["level"] == "error" else "warning",
        code=opening["code"] or (wording and wording.lastgroup),
        message=message,
    )
