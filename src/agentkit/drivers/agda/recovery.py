"""The part of a file that lies above an error, as a file that may load."""

from pathlib import Path

from agentkit.checkers.agda.reading.lexer import code_of
from agentkit.drivers.agda.source import Source
from agentkit.drivers.agda.statements import GROUPS, Statement, read_statements
from agentkit.drivers.types import Position


def failed_statement(path: Path, source: Source, error: Position) -> Statement | None:
    """The first statement that has to go with the error. None where no module would be left."""
    file = read_statements(path, source)
    if not (failed := _definition_at(file, error)):
        return None
    siblings = failed.parent.children if failed.parent else []
    index = siblings.index(failed)
    # A `with` needs a clause beneath it.
    while index and _awaits_clauses(siblings[index - 1]):
        index -= 1
    failed = siblings[index]
    header = next((each for each in file.children if each.opening == "module"), None)
    return None if header and failed.start <= header.start else failed


def above(path: Path, source: Source, line: int) -> Source:
    """With the code from that line on left blank. Prose and fences stay."""
    code = code_of(path.name, source.plain_text).split("\n")
    pairs = enumerate(zip(source.lines, code, strict=True), 1)
    kept = ("" if number >= line and mark.strip() else text for number, (text, mark) in pairs)
    return Source.of_text("\n".join(kept))


def _definition_at(block: Statement, position: Position) -> Statement | None:
    """The last one that starts by the position, inside any modules and groups."""
    last = next((each for each in reversed(block.children) if each.start <= position), None)
    if last and (last.opening == "module" or last.opening in GROUPS):
        return _definition_at(last, position) or last
    return last


def _awaits_clauses(statement: Statement) -> bool:
    words = {each.text for each in statement.head}
    return statement.is_clause and "with" in words and "=" not in words
