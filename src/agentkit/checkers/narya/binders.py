"""Which names in a Narya definition are its own variables, and where each is bound.

This follows brackets and keywords. It does not know how tightly a user's notation binds, so a
variable's scope runs to the end of its branch, field or bracket.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from agentkit.checkers.narya.tokens import CLOSING, MAPS_TO, OPENING, TYPE_FORMERS, Token

_ARROWS, _COLONS = ("→", "⇒"), (":", ":|")
_SEPARATORS = {"(": ",", "sig": ",", "[": "|", "data": "|", "codata": "|", "let": "and"}

Binders = dict[int, int | None]
"""By a name's offset, that of its binder. None for a field's name, which cannot be changed."""


@dataclass
class _Frame:
    """A bracket, a `let` up to its `in`, or a `match` up to its branches."""

    kind: str
    is_binding: bool = False
    """Whether a name here is a new variable."""
    is_recursive: bool = False
    fresh: dict[str, int | None] = field(default_factory=dict)
    """Variables whose scope begins at the next `↦`, or after this bracket."""
    declared: dict[str, int | None] = field(default_factory=dict)
    """A `let`'s names, or a record's fields."""
    scope: dict[str, int | None] = field(default_factory=dict)
    """Those of the current branch or field."""
    lasting: dict[str, int | None] = field(default_factory=dict)
    """Those that outlive it: a record's fields, a recursive `let`'s names, the parameters."""

    def begin_scope(self) -> None:
        self.scope |= self.fresh
        self.fresh, self.is_binding = {}, False


def find_binders(tokens: Sequence[Token], symbols: Collection[str]) -> Binders:
    """`tokens` follow the definition's name. `symbols` are the words of the notations in force."""
    return _Walk(tokens, symbols).binders()


class _Walk:
    def __init__(self, tokens: Sequence[Token], symbols: Collection[str]) -> None:
        self._tokens = tokens
        self._words = [*(each.spelling for each in tokens), ""]
        self._is_atom = [
            each.text == "_"
            or (each.kind in ("name", "constructor", "field") and each.text not in symbols)
            for each in tokens
        ]
        self._after_arguments, self._after_brackets = self._what_follows()
        self._frames = [_Frame("definition", is_binding=True)]
        self._former = ""
        self._follows_a_term = False
        self._found: Binders = {}

    def binders(self) -> Binders:
        for at, word in enumerate(self._words[:-1]):
            ends_a_term = self._is_atom[at]
            if word in OPENING:
                self._open(at)
            elif word in CLOSING:
                ends_a_term = self._close()
            elif ends_a_term:
                self._name(at)
            else:
                self._punctuate(word)
            self._follows_a_term = ends_a_term
        return self._found

    def _name(self, at: int) -> None:
        token, frame = self._tokens[at], self._frames[-1]
        if token.kind == "field" and frame.is_binding and frame.kind in ("codata", "sig"):
            frame.begin_scope()  # As in `self .head : A`.
        if token.kind != "name" or token.text.isdecimal():
            return
        if frame.kind == "(" and self._words[at + 1] == "≔":
            self._found[token.start] = None
        elif frame.is_binding or self._after_arguments[at] in MAPS_TO:
            is_field = frame.kind == "sig" and self._words[at + 1] in _COLONS
            is_declared = is_field or (frame.kind == "let" and frame.is_binding)
            names = frame.declared if is_declared else frame.fresh
            names[token.text] = self._found[token.start] = None if is_field else token.start
        else:
            variable, _, face = token.text.partition(".")
            scopes = (s for each in reversed(self._frames) for s in (each.scope, each.lasting))
            # `x.01` is a face of the cube `x`, and `x.y` a constant.
            if not face.isalpha() and (scope := next((s for s in scopes if variable in s), None)):
                self._found[token.start] = scope[variable]

    def _open(self, at: int) -> None:
        kind = self._words[at]
        if self._former and self._words[at - 1] != "#":  # An attribute comes between.
            kind, self._former = self._former, ""
        if kind == "[" and self._frames[-1].kind == "match":
            self._frames.pop()
        is_telescope = (
            self._after_arguments[at + 1] in _COLONS
            and self._after_brackets[at] in _ARROWS
            and not self._follows_a_term
        )
        is_binding = (
            kind in ("[", *TYPE_FORMERS)
            or self._frames[-1].is_binding
            or self._after_arguments[at] in MAPS_TO
            or is_telescope
        )
        self._frames.append(_Frame(kind, is_binding))

    def _close(self) -> bool:
        """Whether the brackets held a term, and no variables."""
        while self._frames[-1].kind in ("let", "match"):
            self._frames.pop()
        if len(self._frames) == 1:
            return True
        closed = self._frames.pop()
        if closed.kind not in OPENING or not closed.fresh:
            return True
        outer = self._frames[-1]
        if outer.kind == "definition" and outer.is_binding:
            outer.lasting |= closed.fresh
        elif outer.is_binding and outer.kind in ("(", "{"):
            outer.fresh |= closed.fresh
        else:
            outer.scope |= closed.fresh
        return False

    def _punctuate(self, word: str) -> None:
        frame = self._frames[-1]
        if word in TYPE_FORMERS:
            self._former = word
        elif word in ("let", "match"):
            self._frames.append(_Frame(word, is_binding=word == "let"))
        elif word == "rec":
            frame.is_recursive = True
        elif word == "in" and frame.kind == "let":
            self._frames.pop()
            self._frames[-1].scope |= frame.declared
        elif word in MAPS_TO:
            frame.begin_scope()
        elif word in _COLONS:
            frame.is_binding = False
        elif word == "≔":
            frame.is_binding, frame.scope = False, {}
            frame.lasting |= frame.declared if frame.is_recursive else {}
        elif word == _SEPARATORS.get(frame.kind) and not frame.is_binding:
            frame.lasting |= frame.declared if frame.kind == "sig" else {}
            frame.is_binding, frame.scope = frame.kind != "(", {}
        elif word == "|" and frame.kind == "data":  # After a constructor without a type.
            frame.scope = {}

    def _what_follows(self) -> tuple[list[str], list[str]]:
        """For each token, the first word from there that is no argument, and that is no bracket."""
        arguments, brackets = list(self._words), list(self._words)
        closers = []
        for at in reversed(range(len(self._tokens))):
            if self._words[at] in CLOSING:
                closers.append(at)
            elif self._words[at] in OPENING and closers:
                following = closers.pop() + 1
                if self._words[at] != "[":
                    arguments[at], brackets[at] = arguments[following], brackets[following]
            elif self._is_atom[at]:
                arguments[at] = arguments[at + 1]
        return arguments, brackets
