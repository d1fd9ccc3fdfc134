"""One hole of a file: the definition that holds it, and how to write a proof in its place."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from agentkit.checkers.agda.reading.lexer import code_of
from agentkit.drivers.agda.clauses import function_clause, lambda_clause
from agentkit.drivers.agda.source import Source
from agentkit.drivers.agda.splice import splice
from agentkit.drivers.agda.statements import GROUPS, Statement, end_of, read_statements, start_of
from agentkit.drivers.holes import numbered
from agentkit.drivers.types import Hole, Position, Span
from agentkit.prove.sketch import FUNCTION, LAMBDA_CLAUSE, Slot


class Replacement(NamedTuple):
    span: Span
    text: str


class SourceFile:
    def __init__(self, path: Path, content: bytes) -> None:
        self.path = path
        self.source = Source(content)
        self.statements = read_statements(path, self.source)
        words = self.statements.words
        self.holes = numbered(Span(start_of(e), end_of(e)) for e in words if e.role == "hole")
        self.words = {each.text for each in words}

    @cached_property
    def code(self) -> Source:
        """With spaces for its prose."""
        return Source.of_text(code_of(self.path.name, self.source.plain_text))

    @cached_property
    def body(self) -> list[Statement]:
        """The statements of the top-level module, and those before its header."""
        outer = self.statements.children
        return [e for each in outer for e in (each.children if each is self.header else [each])]

    @cached_property
    def parameters(self) -> set[str]:
        """Of the top-level module."""
        header = " ".join(each.text for each in self.header.head) if self.header else ""
        return {
            name for names in re.findall(r"[({] ([^(){}:]+) :", header) for name in names.split()
        }

    @cached_property
    def header(self) -> Statement | None:
        for each in self.statements.children:
            if each.opening == "module" and each.head[-1].text == "where":
                return each
            if each.opening not in ("{-#", "open", "import", "module", "private"):
                break
        return None

    def edited(self, replacements: Iterable[Replacement]) -> Source:
        text, source = self.source.text, self.source
        for (start, end), new in sorted(replacements, reverse=True):
            before, after = text[: source.offset(start)], text[source.offset(end) :]
            text = before + new.replace("\n", source.newline) + after
        return Source.of_text(text)

    def importing(self, lines: Sequence[str], above: Position) -> list[Replacement]:
        """The lines, after the last of the imports with which the module's body begins."""
        if not lines:
            return []
        earlier = [each for each in self.body if each.start <= above and each.opening != "{-#"]
        first = next(each for each in earlier if not is_import(each))
        imports = earlier[: earlier.index(first)]
        if not imports:
            margin = " " * (first.start.column - 1)
            text = "".join(f"{line}\n{margin}" for line in lines)
            return [Replacement(Span(first.start, first.start), f"{text.rstrip()}\n\n{margin}")]
        last = imports[-1]
        end = Position(last.end.line, len(self.source.lines[last.end.line - 1]) + 1)
        margin = " " * (last.start.column - 1)
        return [Replacement(Span(end, end), "".join(f"\n{margin}{line}" for line in lines))]


def is_import(statement: Statement) -> bool:
    return "import" in (each.text for each in statement.words[:2])


class Obligation:
    def __init__(self, file: SourceFile, hole: Hole) -> None:
        self.file = file
        self.hole = hole
        self.holders = file.statements.path_to(hole.span.start)
        """The statements around the hole, the outermost first."""
        self.statement = self.holders[-1]
        self.signature = _signature_of(self.statement)
        self.name = _name_of(self.statement, self.signature)
        self.slot, self.span = self._slot()

    @cached_property
    def definition(self) -> list[Statement]:
        """Its signature and all of its clauses, if they stand together. Else nothing."""
        signature = self.signature
        if not signature or len(signature.declared) > 1 or signature is self.statement:
            return []
        own = [signature, *clauses_after(signature)]
        return own if self.statement in own else []

    @property
    def can_be_copied(self) -> bool:
        """Whether a module may stand before it, with a copy of it inside."""
        hosts = {"module", *GROUPS} - {"instance", "macro"}
        return (
            bool(self.definition)
            and self.definition[0].words[0].gap is not None
            and all(each.is_clause or each.opening in hosts for each in self.holders)
        )

    def unusable_names(self) -> set[str]:
        """Generalisable variables, and what a draft that is not cut off declares below the hole."""
        is_whole = not self.can_be_copied
        return {
            name
            for each in self.file.statements.descendants()
            if (is_whole and each.start > self.hole.span.start)
            or "variable" in (e.opening for e in each.ancestors())
            for name in each.declared
        }

    def module_aliases(self) -> list[str]:
        """`M` for each `module M = …` that the hole can see, the nearest last."""
        blocks = (self.file.statements, *self.holders)
        around = (e for block in blocks for e in block.children if e.start < self.hole.span.start)
        statements = (
            e for each in around for e in (each.children if each.opening in GROUPS else [each])
        )
        return [
            each.words[1].text
            for each in statements
            if each.opening == "module" and each.words[2:] and each.words[2].text == "="
        ]

    def replacement(self, text: str) -> Replacement:
        """`text` is in the form of `slot`, with its lines indented from the slot's column."""
        if self.slot.left is None:
            source = self.file.source
            spliced = splice(source, self.span, text).source
            after = len(source.text) - source.offset(self.span.end)
            new = spliced.text[source.offset(self.span.start) : len(spliced.text) - after]
            return Replacement(self.span, new.replace("\r\n", "\n"))
        return Replacement(self.span, indented(text, self.span.start.column - 1))

    def _slot(self) -> tuple[Slot, Span]:
        """A clause may be split only where the hole is all of its right side."""
        statements, start = self.file.statements, self.hole.span.start
        for clause in (lambda_clause(statements, start), function_clause(statements, start)):
            if not clause or len(clause.right) != 2 or start_of(clause.right[1]) != start:
                continue
            left = self.file.code.between(clause.span.start, end_of(clause.left[-1]))
            is_function = FUNCTION in clause.signs
            if (is_function or clause.is_in_braces) and not re.search(r"--|\{-", left):
                sign = FUNCTION if is_function else LAMBDA_CLAUSE
                return Slot(" ".join(left.split()), sign), clause.span
        return Slot(), self.hole.span


def indented(text: str, columns: int) -> str:
    """All of its lines but the first."""
    return text.replace("\n", "\n" + " " * columns)


def clauses_after(signature: Statement) -> list[Statement]:
    """Those that follow it directly."""
    later = signature.later_siblings()
    return list(takewhile(lambda e: e.continues_with or e.defines(signature.opening), later))


def _signature_of(statement: Statement) -> Statement | None:
    if statement.declared or not statement.parent:
        return statement
    siblings = statement.parent.children
    earlier = siblings[: siblings.index(statement) + 1][::-1]
    clause = next((each for each in earlier if not each.continues_with), statement)
    return next((each for each in earlier if any(map(clause.defines, each.declared))), None)


def _name_of(statement: Statement, signature: Statement | None) -> str:
    if signature is None:
        return statement.opening
    return next(filter(statement.defines, signature.declared), signature.declared[0])
