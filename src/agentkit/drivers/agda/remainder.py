"""The errors and goals that lie below a file's first error, at which Agda itself stops.

Each failed clause is given a hole for a body, and the file is loaded again. Whatever computes with
that clause then waits for the hole and does not fail, so one fault is not reported as several.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from agentkit.checkers.agda.reading.layout import find
from agentkit.checkers.diagnostics import Diagnostic
from agentkit.drivers.agda.load import Load, is_of_omission
from agentkit.drivers.agda.loaded import LoadedFile
from agentkit.drivers.agda.output import CONSTRAINTS, METAS
from agentkit.drivers.agda.recovery import failed_statement
from agentkit.drivers.agda.source import Source
from agentkit.drivers.agda.statements import Statement, end_of, spells, start_of
from agentkit.drivers.types import Position, Remainder, Span

MAX_LOADS = 10


def read_remainder(file: LoadedFile) -> Remainder:
    """Empty for a file that loads. Agda is left with the part above the error, as before."""
    load = file.load
    if not load.cut_at:
        return Remainder()
    remainder = _Repairs(file, load.cut_at).remainder(replace(load, source=load.whole))
    file.restore()
    return remainder


class _Repairs:
    def __init__(self, file: LoadedFile, cut_at: int) -> None:
        self._file, self._cut_at = file, cut_at
        self._added_holes: set[Position] = set()
        self._lost_names: set[str] = set()

    def remainder(self, load: Load) -> Remainder:
        known = {(each.line, each.column) for each in load.diagnostics}
        errors: list[Diagnostic] = []
        for _ in range(MAX_LOADS):
            if (repaired := self._repaired(load)) is None:
                break
            load = self._file.load_instead(repaired)
            if load.error is None:
                goals = tuple(
                    (span, goal.type)
                    for span, goal in load.goals.items()
                    if span.start.line >= self._cut_at and span.start not in self._added_holes
                )
                return Remainder((*errors, *self._complaints(load)), goals)
            error = load.diagnostics[0]
            if (error.line, error.column) not in known and not self._may_follow(error):
                errors.append(error)
            known.add((error.line, error.column))
        return Remainder(tuple(errors))

    def _repaired(self, load: Load) -> Source | None:
        """None where nothing lies below, or all below may fail with it, as with an import."""
        if not (error := load.error_position):
            return None
        if load.diagnostics[0].code == "ParseError":
            # An unfinished statement is noticed only as the next begins.
            error = Position(error.line, error.column - 1)
        if not (failed := failed_statement(load.path, load.source, error)):
            return None
        if failed.start.line == self._cut_at and failed.end == self._end_of_file(failed):
            return None
        if failed.declared:
            self._lost_names.update(failed.declared)
            return _blanked(load.source, [failed, *_clauses(failed, failed.declared)], failed.start)
        if not failed.is_clause:
            return None
        clause = [failed, *(each for each in failed.later_siblings() if each.start <= error)][-1]
        equals = clause.words[find(clause.words, ("=",)) :][:1]
        if equals and end_of(equals[0]) <= error and not self._has_added_hole(clause):
            return self._with_hole(load.source, [clause], start_of(equals[0]), "= ?")
        # The fault is on a left side. All clauses go, or the next would take over this one's cases.
        for signature in reversed(failed.parent.children if failed.parent else []):
            for name in filter(failed.defines, signature.declared):
                clauses = _clauses(signature, [name])
                if failed in clauses and not self._has_added_hole(clauses[0], name):
                    return self._with_hole(load.source, clauses, clauses[0].start, f"{name} = ?")
        return None

    @staticmethod
    def _end_of_file(statement: Statement) -> Position:
        outermost = (*statement.ancestors(), statement)[0]
        return (outermost.parent or outermost).end

    def _with_hole(
        self, source: Source, clauses: Sequence[Statement], start: Position, text: str
    ) -> Source:
        self._added_holes.add(Position(start.line, start.column + len(text) - 1))
        return _blanked(source, clauses, start).replaced(Span(start, start), text)

    def _has_added_hole(self, clause: Statement, name: str | None = None) -> bool:
        """With a name: whether the clause is nothing but `name = ?`."""
        is_bare = name is None or [each.text for each in clause.words[:2]] == [name, "="]
        return is_bare and start_of(clause.words[-1]) in self._added_holes

    def _may_follow(self, error: Diagnostic) -> bool:
        words = set(re.findall(r"[^\s(){}]+", error.message.partition("\nwhen ")[0]))
        waits = any(re.fullmatch(r"\?\d+", word) for word in words)
        return waits or any(spells(words, name) for name in self._lost_names)

    def _complaints(self, load: Load) -> Iterator[Diagnostic]:
        # What is unsolved beside a constraint may only be waiting for an added hole.
        waits = any(each.code == CONSTRAINTS for each in load.diagnostics)
        for each in load.diagnostics:
            is_doubtful = is_of_omission(each) or (waits and each.code in (METAS, CONSTRAINTS))
            at = Position(each.line or 0, each.column or 0)
            if at.line >= self._cut_at and at not in self._added_holes and not is_doubtful:
                yield each


def _clauses(signature: Statement, names: Collection[str]) -> list[Statement]:
    found, belongs = [], False
    for each in signature.later_siblings():
        if not each.continues_with:
            belongs = any(map(each.defines, names))
        if belongs:
            found.append(each)
    return found


def _blanked(source: Source, statements: Sequence[Statement], start: Position) -> Source:
    """With spaces for their words from `start` on. All else keeps its place."""
    for word in (word for each in statements for word in each.words if start_of(word) >= start):
        source = source.replaced(Span(start_of(word), end_of(word)), re.sub(".", " ", word.text))
    return source
