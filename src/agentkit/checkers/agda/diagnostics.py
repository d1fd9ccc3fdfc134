"""Agda's printed output, read as diagnostics."""

import re
from collections.abc import Iterable, Iterator

from agentkit.checkers.diagnostics import Diagnostic

_LOCATION = re.compile(
    r"(?P<file>/.*?):(?P<line>\d+)[.,](?P<column>\d+)"
    r"(?:-(?:(?P<end_line>\d+)[.,])?(?P<end_column>\d+))?(?:: (?P<rest>.*))?$"
)
_LABEL = re.compile(r"error: \[(?P<error>[\w.]+)\]|warning: -W\[no\](?P<warning>\w+)")
_PROGRESS = re.compile(r"\s*(?:Checking|Loading|Finished) |make(?:\[\d+\])?: |———— |$")


def parse_diagnostics(lines: Iterable[str]) -> Iterator[Diagnostic]:
    """`lines` have no line ends. Paths come out as Agda printed them."""
    block: list[str] = []
    for line in lines:
        opens = _LOCATION.match(line) or line.startswith(("error: [", "Unsolved "))
        if block and (_PROGRESS.match(line) or (opens and len(block) > 1)):
            yield _diagnostic(block)
            block = []
        if opens or block:
            block.append(line)
    if block:
        yield _diagnostic(block)


def _diagnostic(block: list[str]) -> Diagnostic:
    label = next(filter(None, map(_LABEL.search, block[:2])), None)
    place = next(filter(None, (_LOCATION.match(line.strip()) for line in block)), None)
    prose = [line for line in block if not (_LOCATION.match(line) or _LABEL.match(line))]
    return Diagnostic(
        file=place["file"] if place else None,
        line=int(place["line"]) if place else None,
        column=int(place["column"]) if place else None,
        end_line=int(place["end_line"] or place["line"]) if place else None,
        end_column=int(place["end_column"] or place["column"]) if place else None,
        severity="warning" if label and label["warning"] else "error",
        code=(label["error"] or label["warning"]) if label else None,
        message="\n".join(prose),
    )
