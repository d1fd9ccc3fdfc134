"""Turns one of Narya's definitions into a declaration, with the names that are visible there."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from agentkit.checkers.declarations import (
    Assumption,
    Declaration,
    Extent,
    Kind,
    Role,
    Syntax,
    Token,
    Tokens,
    spelled,
)
from agentkit.checkers.narya import tokens as source
from agentkit.checkers.narya.binders import find_binders
from agentkit.checkers.narya.commands import Clause, Command, outermost
from agentkit.checkers.narya.namespaces import Namespace
from agentkit.checkers.narya.notations import NAMESPACE, Notation, words_of
from agentkit.checkers.narya.recursion import unbounded_calls

_KINDS: dict[str, Kind] = {"data": "data", "sig": "record", "codata": "codata"}
_ROLES: dict[str, Role] = {"keyword": "keyword", "string": "literal", "hole": "hole"}
_ROLES |= dict.fromkeys(("name", "constructor", "field"), "name")
_SIGN = source.Token("symbol", "≔", -1)


def unresolved(token: source.Token) -> Token:
    role = "literal" if token.text.isdecimal() else _ROLES.get(token.kind, "symbol")
    return Token(token.spelling, role, token.start)


class Resolver:
    """`visible` may gain definitions while this is in use, but no notations."""

    def __init__(
        self, module: str, visible: Namespace, get: Callable[[str], Declaration | None]
    ) -> None:
        self._module, self._visible, self._get = module, visible, get
        self._notations = {
            name: words_of(name) for each, name in visible.items() if each.startswith(NAMESPACE)
        }
        self._symbols = frozenset[str]().union(*self._notations.values())

    def statement(self, clause: Clause) -> Tokens:
        """As a function type. Call it before the clause's own name is visible."""
        tokens = self._resolved(clause.statement, clause.statement)
        colon = next((clause.statement[at].start for at in outermost(clause.statement, ":")), None)
        arrow = [Token("→", "symbol", colon)] if colon and colon > clause.statement[0].start else []
        return tuple(chain(*(arrow if each.start == colon else [each] for each in tokens)))

    def definition(
        self, name: str, command: Command, clause: Clause, statement: Tokens
    ) -> tuple[Declaration, Syntax]:
        body = tuple(self._resolved(clause.body, (*clause.statement, _SIGN, *clause.body)))
        kind, written = _kind_of(clause), (clause.name, *clause.statement, *clause.body)
        has_type = any(True for _ in outermost(clause.statement, ":"))
        has_holes = any(each.kind == "hole" for each in written)
        assumes = [Assumption(name, "postulate")] * (kind == "postulate")
        assumes += [Assumption(name, "hole")] * has_holes
        if any(written[0].start < e.start < written[-1].end for e in unbounded_calls(command)):
            assumes.append(Assumption(name, "recursion"))
        declaration = Declaration(
            name,
            self._module,
            kind,
            command.place_of(clause.keyword.start)[0],
            command.place_of(written[-1].end - 1)[0],
            type=spelled(statement) if has_type else "",
            marks=("hole",) * has_holes,
            statement_uses=self._uses(statement, name),
            proof_uses=self._uses(body, name),
            indirect_uses=tuple(e for e in _targets(*statement, *body) if e in self._notations),
            assumes=tuple(assumes),
        )
        return declaration, Syntax(
            signature=Extent(clause.name.start, written[len(clause.statement)].end),
            clauses=(Extent(body[0].start, body[-1].end),) if body else (),
            statement=statement,
            body=body,
        )

    def notation(
        self, name: str, command: Command, notation: Notation
    ) -> tuple[Declaration, Syntax]:
        head = notation.meaning[0]
        original = self._visible.get(head.text)
        statement = tuple(
            Token(each.text, "global", each.start, original)
            if each is head and original
            else unresolved(each)
            for each in command.tokens[1:]
        )
        declaration = Declaration(
            name,
            self._module,
            "alias",
            command.line,
            command.end_line,
            type=spelled(statement),
            fixity=notation.fixity,
            original=original,
            statement_uses=tuple(_targets(*statement)),
            notation=notation.equation,
        )
        return declaration, Syntax(Extent(command.start, command.end), statement=statement)

    def _resolved(
        self, tokens: Sequence[source.Token], within: Sequence[source.Token]
    ) -> Iterator[Token]:
        binders, present = find_binders(within, self._symbols), {each.text for each in tokens}
        notations = {
            word: name
            for name, words in self._notations.items()
            if words <= present
            for word in words
        }
        for token in tokens:
            if (binder := binders.get(token.start)) is not None:
                variable, dot, face = token.text.partition(".")
                yield Token(variable, "bound", token.start, binder=binder)
                if dot:
                    yield Token(dot + face, "symbol", token.start + len(variable))
            elif token.start not in binders and (
                target := notations.get(token.text) or self._visible.get(token.text)
            ):
                yield Token(token.text, "global", token.start, target)
            else:
                yield unresolved(token)

    def _uses(self, tokens: Tokens, user: str) -> tuple[str, ...]:
        """For a notation, what it stands for. Where several have one word, each of them."""
        names = [each for each in _targets(*tokens) if each not in self._notations]
        present = {each.text for each in tokens}
        written = (self._get(name) for name, words in self._notations.items() if words <= present)
        names += (each.original for each in written if each and each.original)
        return tuple(each for each in dict.fromkeys(names) if each != user)


def _targets(*tokens: Token) -> list[str]:
    return list(dict.fromkeys(each.target for each in tokens if each.target))


def _kind_of(clause: Clause) -> Kind:
    if clause.keyword.text == "axiom":
        return "postulate"
    rest = (e for e in clause.body if e.kind != "name" and e.spelling not in ("_", "↦"))
    return _KINDS.get(next(chain(rest, [_SIGN])).text, "function")
