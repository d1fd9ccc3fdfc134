"""Whether a term parses and its names resolve, asked of a kept Agda that then computes nothing."""

import re
from itertools import accumulate

from msgspec import structs

from agentkit.checkers.agda.reading.layout import NESTING
from agentkit.checkers.agda.reading.lexer import lex
from agentkit.checkers.diagnostics import Diagnostic
from agentkit.drivers.agda.loaded import LoadedFile
from agentkit.drivers.agda.splice import Splice, candidate_lines
from agentkit.drivers.errors import Rejection
from agentkit.drivers.types import Hole, Position

_UNBOUND = "agentkit-unbound"
_SCOPE_ERROR = re.compile(
    r"Not in scope|Ambiguous (?:name|module)|No (?:such )?module|Could not parse the application"
    r"|Don't know how to parse"
)
_RANGE = re.compile(r"(\d+)[.,](\d+)(?:-(?:(\d+)[.,])?(\d+))?")


def scope_error(file: LoadedFile, hole: Hole, term: str) -> Rejection | None:
    """Agda parses all of the probe, and resolves the term, before it trips on the unknown name."""
    if is_balanced(term):
        error = _probe(file, hole, "λ (_ : (", term, f"\n)) → {_UNBOUND}")
    else:
        error = _probe(file, hole, f"λ (_ : {_UNBOUND}) →", term, "")
    if "<ERROR>" in error.message or "[ParseError]" in error.message:
        return error
    message = error.diagnostic.message if error.diagnostic else ""
    return error if _SCOPE_ERROR.match(message) and _UNBOUND not in message else None


def is_balanced(term: str) -> bool:
    """`x) (y` would pass within brackets."""
    depths = [0, *accumulate(NESTING.get(each.text, 0) for each in lex(term))]
    return min(depths) == depths[-1] == 0


def located(error: Rejection, path: str, spliced: Splice, term: str) -> Diagnostic:
    """At its place in the file with the term written in, where the probe had it on line 2."""
    (line, column), end = spliced.span
    is_bracketed = not spliced.source.between(*spliced.span).startswith(candidate_lines(term)[0])
    if found := _RANGE.match(error.message):
        first, margin = int(found[1]), column - 1 + is_bracketed
        end = Position(line + int(found[3] or first) - 2, margin + int(found[4] or found[2]))
        line, column = line + first - 2, margin + int(found[2])
    diagnostic = error.diagnostic or Diagnostic(severity="error", message=error.message)
    message = re.sub(r"(?m) at \d+[.,][\d.,-]+$|^\d+,\d+: ", "", diagnostic.message)
    is_parse_error = "<ERROR>" in message
    return structs.replace(
        diagnostic,
        file=path,
        line=line,
        column=column,
        end_line=end.line,
        end_column=end.column,
        code="ParseError" if is_parse_error else diagnostic.code,
        message=message,
    )


def _probe(file: LoadedFile, hole: Hole | None, before: str, term: str, after: str) -> Rejection:
    try:
        file.ask_in(hole, "Cmd_infer", "AsIs", "\n".join([before, *candidate_lines(term)]) + after)
    except Rejection as error:
        return error
    return Rejection("expression", "")  # The file itself defines the name.
