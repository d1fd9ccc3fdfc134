"""Splitting, introducing and refining at a hole. Each result has been loaded before it is given."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from agentkit.drivers.agda.clauses import function_clause, lambda_clause, replaced, rewritten
from agentkit.drivers.agda.load import Load, new_complaints
from agentkit.drivers.agda.loaded import LoadedFile, answer_in
from agentkit.drivers.agda.protocol import Message, haskell_string
from agentkit.drivers.agda.source import Source
from agentkit.drivers.agda.spelling import home_module, respelled, without_generalised
from agentkit.drivers.agda.splice import candidate_lines, splice
from agentkit.drivers.agda.statements import read_statements, unbracketed
from agentkit.drivers.errors import Rejection
from agentkit.drivers.holes import numbered
from agentkit.drivers.types import Edit, Hole, Position, Span, Split

# A constructor that is out of scope reads as a variable, and then its clause takes every case.
_MISREAD = ("UnreachableClauses", "PatternShadowsConstructor")


def split(file: LoadedFile, hole: Hole, variables: Sequence[str]) -> Split:
    if variables:
        return _cases(file, hole, variables)
    written = file.load.source.between(*hole.span)
    if content := written.removeprefix("{!").removesuffix("!}").strip("? \n"):
        return refine(file, hole, content)
    clause = function_clause(file.statements, hole.span.start)
    if clause and len(clause.right) == 2:
        with suppress(Rejection):  # The goal is neither a function nor a record.
            return _cases(file, hole, ())
    return refine(file, hole, "")


def refine(file: LoadedFile, hole: Hole, term: str) -> Split:
    """The term with a hole for each argument that it lacks. With none, an introduction."""
    text = haskell_string("\n".join(candidate_lines(term)))
    goal = file.original_goal_id(hole)
    messages = file.send(f"Cmd_refine_or_intro False {goal} noRange {text}")
    if not (given := _reply(messages, "GiveAction")):
        choices = ", ".join(answer_in(messages, "split").get("constructors", ()))
        remedy = f"Give one of these as `term`: {choices}" if choices else "Give `variables`."
        raise Rejection("split", f"Agda finds no one way to introduce this goal. {remedy}")
    file.forget()
    printed, unwritable = unbracketed(given["giveResult"].get("str", term)), list[str]()
    if "." in printed:
        printed, unwritable = respelled(file, hole, printed)

    def edit(source: Source) -> Source:
        return splice(source, hole.span, printed).source

    source = edit(file.load.source)
    clause = function_clause(read_statements(file.load.path, source), hole.span.start)
    clauses = [source.between(*clause.span)] if clause else []
    return _verified(file, edit, unwritable, clauses, printed)


def _cases(file: LoadedFile, hole: Hole, variables: Sequence[str]) -> Split:
    names = haskell_string(" ".join(variables))
    messages = file.send(f"Cmd_make_case {file.original_goal_id(hole)} noRange {names}")
    file.process.may_have_stray_names = True
    cases = _reply(messages, "MakeCase") or answer_in(messages, "split")
    find_clause = function_clause if cases["variant"] == "Function" else lambda_clause
    clause = find_clause(file.statements, hole.span.start)
    if not (clause and clause.right):
        raise Rejection("split", "The hole is not on the right side of a clause.")
    mended = [respelled(file, hole, without_generalised(each)) for each in cases["clauses"]]
    printed = [text for text, _ in mended]
    clauses = rewritten(file.load.source, clause, hole.span, printed, variables)
    unwritable = [name for _, names_of_clause in mended for name in names_of_clause]
    return _verified(file, lambda source: replaced(source, clause, clauses), unwritable, clauses)


def _verified(
    file: LoadedFile,
    edit: Callable[[Source], Source],
    unwritable: Sequence[str],
    clauses: Sequence[str],
    term: str | None = None,
) -> Split:
    before = file.load
    homes = (home_module(name, file.process.modules) for name in unwritable)
    imports = [f"import {module}" for module in sorted(set(filter(None, homes)))]
    loaded, whole = (
        _importing(file, edit(each), imports) for each in (before.source, before.whole)
    )
    after = file.load_instead(loaded)
    if faults := new_complaints(before, after, _MISREAD):
        shown = "\n".join(clauses) or term
        message = f"What Agda offers does not load:\n{shown}\n{faults[0].message}"
        raise Rejection("split", message, faults[0])
    return Split(
        clauses=tuple(clauses),
        term=term,
        imports=tuple(imports),
        edit=Edit(before.path, before.whole.content, whole.content),
        holes=_changed_holes(before, after, loaded),
    )


def _importing(file: LoadedFile, source: Source, imports: Sequence[str]) -> Source:
    """With the lines before the file's first import."""
    statements = file.statements.descendants()
    first = next((s for s in statements if "import" in (w.text for w in s.words[:2])), None)
    if not (imports and first):
        return source
    margin = " " * (first.start.column - 1)
    lines = "".join(f"{line}\n{margin}" for line in imports)
    return source.replaced(Span(first.start, first.start), lines)


def _changed_holes(before: Load, after: Load, source: Source) -> tuple[Hole, ...]:
    """Those between the first line that differs and the last."""
    old, new = before.source.lines, source.lines
    same_above = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), 0)
    ends = enumerate(zip(old[::-1], new[::-1], strict=False))
    same_below = next((n for n, (a, b) in ends if a != b), 0)
    changed = Span(Position(same_above + 1, 1), Position(len(new) - same_below + 1, 1))
    holes = numbered(after.goals, after.goal_types)
    return tuple(each for each in holes if changed.holds(each.span.start))


def _reply(messages: Sequence[Message], kind: str) -> Message | None:
    return next((each for each in messages if each["kind"] == kind), None)
