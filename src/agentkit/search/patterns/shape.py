"""A type as patterns see it: spelled as its author did, with what its definitions unfold to."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from agentkit.checkers.trees import ARROW, BLANK, LAMBDA, unqualified

Role = Literal["", "variable", "open", "hidden", "parameter"]
"""Of a head: a `variable`, or an `open` parameter of an unfolded definition, whose value is not
known. Of an arrow: a `hidden` argument, or a visible `parameter` of an enclosing module."""
# These stand in for a name in a term.
OPEN, HYPOTHESIS, CONCLUSION = "?", "←", "→"
_SAME_AS = {"zero": "0"}


class Shape(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    head: str
    arguments: tuple["Shape", ...] = ()
    """The visible ones."""
    size: int = 1
    role: Role = ""
    binds: str = ""
    unfolded: "Shape | None" = None
    also: tuple[str, ...] = ()
    """What the head was called before it was renamed."""
    implied: tuple[str, ...] = ()
    """The parameters of the head's modules, which go unwritten inside them."""

    def forms(self) -> Iterator["Shape"]:
        """As written, and then each unfolding of the last."""
        form: Shape | None = self
        while form:
            yield form
            form = form.unfolded

    def parts(self) -> Iterator["Shape"]:
        """Itself and all beneath it, unfolded forms included."""
        waiting = [self]
        while waiting:
            yield (shape := waiting.pop())
            waiting += shape.arguments
            if shape.unfolded:
                waiting.append(shape.unfolded)

    @property
    def names(self) -> tuple[str, ...]:
        """None for a plain variable, which no pattern names."""
        if self.head in (ARROW, LAMBDA, BLANK) or (self.role and BLANK not in self.head):
            return ()
        return (self.head, *self.also)


def spelling(name: str) -> str:
    """How patterns and shapes both spell a name. `∃-syntax` is only a way to write `∃`."""
    if name[0] in "\"'" or name[0].isdigit() or " " in name:
        return name
    short = unqualified(name).partition("@")[0].removesuffix("-syntax") or name
    return _SAME_AS.get(short, short)


def edge(parent: str, child: str) -> str:
    return f"{parent} {child}"


def terms_of(shape: Shape) -> set[str]:
    """Its names, and each with a name directly beneath it. They pick the types worth matching."""
    terms: set[str] = set()
    for part in shape.parts():
        terms.update(names := part.names)
        if part.head == ARROW:
            terms.update(edge(HYPOTHESIS, name) for name in _heads(part.arguments[0]))
            terms.update(edge(CONCLUSION, name) for name in _heads(part.arguments[1]))
        elif parents := ((*names, OPEN) if part.role == "open" else names):
            children = [name for each in part.arguments for name in _heads(each)]
            terms.update(edge(parent, child) for parent in parents for child in children)
    return terms


def _heads(shape: Shape) -> Iterator[str]:
    for form in shape.forms():
        yield from form.names
        if form.role == "open":
            yield OPEN
