"""The forms of declarations that no prover has read: their tokens, one by one."""

from itertools import pairwise

from agentkit.checkers.declarations import Declaration, Fixity, Token, Tokens
from agentkit.review.forms import Atom, Form, Forms, Use
from agentkit.review.precedence import grouping


class TextForms(Forms):
    """Only layout, comments and the spelling of names are taken out."""

    def statement(self, declaration: Declaration, untyped: frozenset[int] = frozenset()) -> Form:
        """Where no type is written, the body decides it."""
        syntax = self.index.syntax(declaration)
        return self._form(syntax.statement + (() if declaration.type else syntax.body))

    def body(self, declaration: Declaration) -> Form:
        syntax = self.index.syntax(declaration)
        form = self._form(syntax.body, around=syntax.statement)
        form.atoms.insert(0, declaration.kind)
        return form

    def fixity(self, token: Token) -> Fixity | None:
        return found.fixity if (found := self.get(token.target or "")) else None

    def _form(self, tokens: Tokens, around: Tokens = ()) -> Form:
        form = Form(grouping=list(grouping(tokens, self.fixity)))
        binders = (each.start for each in (*around, *tokens) if each.binder == each.start)
        numbers = {start: number for number, start in enumerate(binders)}
        for before, token in pairwise((Token("", "symbol", -1), *tokens)):
            if token.binder in numbers:
                form.atoms.append(numbers[token.binder])
            elif token.target:
                form.atoms.append(self._use(token, token.target, form))
            elif (before.text, token.text) != ("[", "|"):  # A formatter adds and drops this bar.
                form.atoms.append(token.text)
        return form

    def _use(self, token: Token, name: str, form: Form) -> Atom:
        found, original = self.get(name), self.index.original(name)
        notation = found.notation if found else None
        form.notes[token.text] = f"{original} ({notation})" if notation else original
        return Use(original, notation or "")
