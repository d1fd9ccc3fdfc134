"""The text that the kept Agda loads: the file up to the definition, and several tries at that.

A reload is what a search pays most for. So the proofs above, on which no type depends, become
postulates; and each try is a copy of the definition in a module of its own, so that one load
answers for all of them.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentkit.checkers.trees import unqualified
from agentkit.drivers.agda.recovery import above
from agentkit.drivers.agda.source import Source
from agentkit.drivers.agda.statements import Statement, spells
from agentkit.drivers.types import Span
from agentkit.prove.obligation import Obligation, Replacement, clauses_after, indented
from agentkit.prove.sketch import BEGIN, END

_FIRST, _LAST = "\x0e", "\x0f"
_MARK = re.compile(f"[{_FIRST}{_LAST}{BEGIN}{END}]")
TRY = "agentkit-try-"


class Try(NamedTuple):
    whole: Span
    focus: Span


class Draft(NamedTuple):
    source: Source
    tries: list[Try]


class Drafts:
    def __init__(self, obligation: Obligation, *, abridged: bool) -> None:
        self._obligation = obligation
        self._abridged = abridged and obligation.can_be_copied
        self._postulates = list(_postulates(obligation)) if self._abridged else []
        self.capacity = 8 if self._abridged else 1
        """How many tries one draft can hold."""

    def of(self, texts: Sequence[str], imports: Sequence[str]) -> Draft:
        """Each text stands for the hole's slot. `BEGIN` and `END` may enclose its focus."""
        obligation, file = self._obligation, self._obligation.file
        texts = [each if BEGIN in each else BEGIN + each + END for each in texts]
        own = obligation.definition or [obligation.statement]
        extent = Span(own[0].start, own[-1].end)
        *copies, last = (self._definition(extent, each) for each in texts)
        margin = extent.start.column - 1
        modules = (
            f"module {TRY}{number} where\n{' ' * margin}  {indented(copy, 2)}\n{' ' * margin}"
            for number, copy in enumerate(copies)
        )
        # Without a header, the first try would be taken for the file's own module.
        before = f"_ = Set\n{' ' * margin}" if copies and not file.header else ""
        tries = Replacement(extent, before + "".join(modules) + last)
        source = file.edited([*self._postulates, *file.importing(imports, extent.start), tries])
        if self._abridged:
            lines_below = file.source.line_count - _outermost(obligation).end.line
            source = above(file.path, source, source.line_count - lines_below + 1)
        return _unmarked(source)

    def _definition(self, extent: Span, text: str) -> str:
        code, (span, new) = self._obligation.file.code, self._obligation.replacement(text)
        whole = code.between(extent.start, span.start) + new + code.between(span.end, extent.end)
        return _FIRST + whole + _LAST


def _unmarked(marked: Source) -> Draft:
    source = Source.of_text(_MARK.sub("", marked.text))
    marks = enumerate(_MARK.finditer(marked.text))
    at = [source.position(found.start() - number) for number, found in marks]
    groups = zip(at[::4], at[1::4], at[2::4], at[3::4], strict=True)
    return Draft(source, [Try(Span(a, d), Span(b, c)) for a, b, c, d in groups])


def _outermost(obligation: Obligation) -> Statement:
    """The last clause of the outermost definition around the hole."""
    last = next(each for each in obligation.holders if each.is_clause)
    for each in last.later_siblings():
        if not each.is_clause:
            break
        last = each
    return last


def _postulates(obligation: Obligation) -> Iterator[Replacement]:
    file, last = obligation.file, _outermost(obligation)
    definitions = {
        signature: clauses
        for signature, clauses in _definitions(file.statements)
        if clauses[-1].end < last.end
    }
    proofs = {word for clauses in definitions.values() for e in clauses for word in e.words}
    proofs.update(each.words[0] for each in definitions)
    rest = (e for e in file.statements.words if e.line <= last.end.line and e not in proofs)
    used = {unqualified(each.text) for each in rest}
    while needed := [each for each in definitions if spells(used, each.opening)]:
        kept = (clause for each in needed for clause in definitions.pop(each))
        used.update(unqualified(word.text) for clause in kept for word in clause.words)
    for signature, clauses in definitions.items():
        text = indented(file.code.between(signature.start, signature.end), 2)
        margin = " " * (signature.start.column - 1)
        yield Replacement(Span(signature.start, signature.end), f"postulate\n{margin}  {text}")
        yield Replacement(Span(clauses[0].start, clauses[-1].end), "")


def _definitions(block: Statement) -> Iterator[tuple[Statement, list[Statement]]]:
    """Those whose signature says all, and whose clauses follow it with no pragma before."""
    children = block.children
    for number, each in enumerate(children):
        if each.opening in ("module", "private"):
            yield from _definitions(each)
        has_pragma = number > 0 and children[number - 1].opening == "{-#"
        is_whole = each.words[0].gap is not None and all(word.text != "_" for word in each.words)
        if len(each.declared) != 1 or has_pragma or not is_whole:
            continue
        if clauses := clauses_after(each):
            yield each, clauses
