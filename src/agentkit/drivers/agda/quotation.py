"""A definition's source: its signature, all of its clauses, and the parameters around it."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path

from agentkit.checkers.agda.reading.layout import Words, find
from agentkit.checkers.agda.reading.lexer import code_of
from agentkit.drivers.agda.source import Source
from agentkit.drivers.agda.statements import Statement, end_of, read_statements, start_of
from agentkit.drivers.types import Meaning, Place, Quotation, Span

_BETWEEN_CLAUSES = ("{-#", "infix", "infixl", "infixr", "syntax")


def quote(definition: Place) -> Quotation | None:
    path = Path(definition.file)
    try:
        source = Source(path.read_bytes())
    except OSError:
        return None  # It lies where only the launcher can see it.
    file, start = read_statements(path, source), definition.span.start
    if not (holders := file.path_to(start)):
        return None
    name = source.text[source.offset(start) : source.offset(definition.span.end)]
    first = holders[-1]
    parts = [first, *_remainder(first, name)]
    code = code_of(path.name, source.plain_text).split("\n")
    lines = [
        code[number - 1].rstrip()
        for part in parts
        for number in range(part.start.line, part.end.line + 1)
    ]
    header = [each for each in file.children if each.opening == "module"][:1]
    around = dict.fromkeys(each for each in (*header, *holders) if each is not first)
    return Quotation(
        lines=tuple(_without_gaps(lines)),
        start_line=first.start.line,
        end_line=parts[-1].end.line,
        parameters=tuple(
            _on_one_line(each.head[:-1]) for each in around if _has_parameters(each, start.line)
        ),
    )


def behind_renaming(meaning: Meaning, modules: Mapping[str, str]) -> Place | None:
    """Agda places a renamed name at its renaming. This is its signature in the opened file."""
    place, name = meaning.definition, (meaning.qualified or "").rpartition(".")[2]
    if not (place and (holders := _statements_of(place.file).path_to(place.span.start))):
        return None
    words = [each.text for each in holders[-1].words]
    if "renaming" not in words or "import" not in words[:2]:
        return None
    file = modules.get(words[words.index("import") + 1], "")
    for statement in _statements_of(file).descendants():
        is_type = statement.opening in ("data", "record")
        names = statement.words[1:2] if is_type else statement.words[: len(statement.declared)]
        is_local = any(each.is_clause for each in statement.ancestors())
        if word := next((each for each in names if each.text == name and not is_local), None):
            return Place(file, Span(start_of(word), end_of(word)))
    return None


def _statements_of(file: str) -> Statement:
    path = Path(file)
    return read_statements(path, Source(path.read_bytes())) if path.is_file() else Statement([])


def _remainder(first: Statement, name: str) -> list[Statement]:
    """The clauses of a signature, or the body of a type that was declared ahead."""
    later = first.later_siblings()
    if first.opening in ("data", "record") and not first.children:
        opening = [first.opening, name]
        return [each for each in later if [word.text for word in each.words[:2]] == opening][:1]
    has_clauses = first.parent and first.parent.opening not in ("data", "field", "postulate")
    if name in first.declared and has_clauses:
        return _run_of_clauses([first, *later], name)
    return _run_of_clauses([first, *later], name)[1:] if first.defines(name) else []


def _run_of_clauses(statements: list[Statement], name: str) -> list[Statement]:
    clauses: list[Statement] = []
    others: list[str] = []  # What the latest signature declares, whose clauses may bind the name.
    for each in statements:
        if each.declared:
            others = [other for other in each.declared if other != name]
        is_own = each.defines(name) and (each.opening == name or each.opening not in others)
        if is_own or (clauses and each.continues_with):
            clauses.append(each)
        elif clauses and each.opening not in _BETWEEN_CLAUSES:
            break
    return clauses


def _has_parameters(statement: Statement, line: int) -> bool:
    if statement.opening not in ("module", "record", "data") or statement.start.line > line:
        return False
    return min(find(statement.head, (":",)), len(statement.head) - 1) > 2


def _on_one_line(words: Words) -> str:
    gaps = (" " * (left.end < right.start) for left, right in pairwise(words))
    return "".join(gap + word.text for gap, word in zip(("", *gaps), words, strict=True))


def _without_gaps(lines: list[str]) -> Iterator[str]:
    """One blank line stands for any run of them, and so for the prose between two fences."""
    return (line for before, line in zip(["", *lines], lines, strict=False) if line or before)
