"""Diagnostics as an agent reads them: the root cause first, short, and with their parts named."""

import re
from collections.abc import Iterable, Mapping, Sequence

from agentkit.checkers.agda.mismatch import read_mismatch
from agentkit.checkers.diagnostics import Diagnostic
from agentkit.drivers.agda.output import CONSTRAINTS, HOLES, METAS, unsolved_places
from agentkit.drivers.types import Meta, Place, Position, Span
from agentkit.server.tools.answers import Answer, describe_place, describe_span

MAX_MESSAGE_LINES = 24
MAX_MESSAGE_CHARACTERS = 2000
MAX_TERM_CHARACTERS = 20_000
MAX_PLACES = 10

# Unsolved things follow from whatever else is wrong. Constraints say the most about why.
_CONSEQUENCES = (CONSTRAINTS, METAS, HOLES)


def root_cause_first(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    found = list(diagnostics)
    unknown_names = " ".join(each.message for each in found if each.code == "NotInScope").split()

    def rank(each: Diagnostic) -> int:
        if each.code in _CONSEQUENCES:
            return 2 + _CONSEQUENCES.index(each.code)
        if each.severity == "error":
            return 1
        # A name that an import failed to bring in is the cause of its being out of scope.
        explains = each.code == "ModuleDoesntExport" and set(_listed(each.message)) & set(
            unknown_names
        )
        return 0 if explains else 2 + len(_CONSEQUENCES)

    return sorted(found, key=rank)


def describe_diagnostics(
    diagnostics: Sequence[Diagnostic],
    cap: int,
    unsolved: Mapping[str, Sequence[Place]] | None = None,
    metas: Sequence[Meta] = (),
) -> Answer:
    """`unsolved` has the whole lists of places, where they are known."""
    kept = root_cause_first(diagnostics)[: cap or None]
    return {
        "diagnostics": [_describe(each, unsolved, metas) for each in kept],
        "diagnosticsTotal": len(diagnostics),
    }


def shorten(message: str) -> str:
    opening = "\n".join(message.split("\n")[:MAX_MESSAGE_LINES])
    return cut(message, min(len(opening), MAX_MESSAGE_CHARACTERS))


def cut(text: str, length: int = MAX_TERM_CHARACTERS) -> str:
    extra = len(text) - length
    return text if extra <= 0 else f"{text[:length]}\n… ({extra:,} more characters)"


def involved(diagnostic: Diagnostic) -> Answer:
    """The names and types that a message is about, where its wording is known."""
    message = diagnostic.message
    if message.startswith("Not in scope"):
        suggested = message.partition("did you mean")[2].partition("\nwhen ")[0]
        candidates = re.findall(r"'(\S+)'(?:\s|\?\))", suggested)
    elif message.startswith("Ambiguous name"):
        candidates = re.findall(r"(?m)^ +(\S+) bound at", message)
    elif message.startswith("Multiple definitions"):
        candidates = re.findall(r"(?m)(/.*:\d[\d.,-]*)$", message)[:1]
    elif diagnostic.code == "ModuleDoesntExport":
        candidates = _listed(message)
    else:
        return _mismatch(message) if diagnostic.code not in _CONSEQUENCES else {}
    return {"candidates": candidates} if candidates else {}


def _describe(
    diagnostic: Diagnostic, unsolved: Mapping[str, Sequence[Place]] | None, metas: Sequence[Meta]
) -> Answer:
    answer: Answer = {"severity": diagnostic.severity, "code": diagnostic.code}
    file, span = diagnostic.file, _span(diagnostic)
    message, parts = shorten(diagnostic.message), involved(diagnostic)
    lists = unsolved or unsolved_places(diagnostic.message.split("\n"))
    if places := lists.get(diagnostic.code or ""):
        # Agda's own range runs from the first of them to the last.
        file, span = places[0]
        message = _summary(diagnostic.message, places)
        parts = {"locations": list(map(describe_place, places[:MAX_PLACES]))}
        parts["total"] = len(places)
    if diagnostic.code in _CONSEQUENCES:
        parts |= _unsolved(diagnostic, metas)
    if file and span:
        line, column = span.start
        answer |= {"file": file, "range": describe_span(span), "line": line, "col": column}
    return {**answer, "message": message, **({"involved": parts} if parts else {})}


def _unsolved(diagnostic: Diagnostic, metas: Sequence[Meta]) -> Answer:
    """Agda's own list, an entry for each line of the least depth; and the metas with types."""
    entries = re.findall(r"(?m)^  \S.*(?:\n   .*)*", diagnostic.message)[:MAX_PLACES]
    # A load names each meta in a diagnostic of its own.
    if named := re.match(r"Unsolved meta (\S+) :", diagnostic.message):
        metas = [each for each in metas if each.name == named[1]]
    listed = {
        "metaTypes": [shorten(" ".join(each.split())) for each in entries],
        "metas": [
            {"name": name, "type": shorten(type_)}
            | ({"range": describe_span(span)} if span else {})
            for name, type_, span in metas[:MAX_PLACES]
            if diagnostic.code != HOLES
        ],
    }
    return {key: value for key, value in listed.items() if value}


def _summary(message: str, places: Sequence[Place]) -> str:
    heading = message.partition(" at the following")[0]
    shown = ", ".join("{}:{}".format(*place.span.start) for place in places[:MAX_PLACES])
    more = ", …" if len(places) > MAX_PLACES else ""
    return f"{heading} ({len(places):,} in all) at {shown}{more}"


def _span(diagnostic: Diagnostic) -> Span | None:
    if diagnostic.line is None or diagnostic.column is None:
        return None
    start = Position(diagnostic.line, diagnostic.column)
    end = Position(diagnostic.end_line or start.line, diagnostic.end_column or start.column)
    return Span(start, end)


def _listed(message: str) -> list[str]:
    """The first word of each indented line beneath the message's opening."""
    listing = message.partition("\nwhen ")[0]
    return re.findall(r"(?m)^  (?:module )?(\S+)", listing)


def _mismatch(message: str) -> Answer:
    sides = read_mismatch(message)
    return {"actual": shorten(sides.actual), "expected": shorten(sides.expected)} if sides else {}
