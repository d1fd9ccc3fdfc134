"""An Agda index's types as `Trees`."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from agentkit.checkers.agda.mixfix import Grammar, Operator, parse_type, read_syntax
from agentkit.checkers.agda.mixfix.grammar import DEFAULT_LEVEL, name_parts
from agentkit.checkers.declarations import Declaration, Token, Tokens, spelled
from agentkit.checkers.language import Equation, Indexed
from agentkit.checkers.trees import ARROW, BLANK, HIDDEN, Tree, unqualified

_ASSOCIATIVITIES = {"left": "infixl", "right": "infixr", "none": "infix"}


class _Scope(NamedTuple):
    grammar: Grammar
    full_names: Mapping[str, str]
    """By spelling."""
    aliases: Mapping[str, list[Declaration]]
    """By their original, the nearest last."""


class TypeTrees:
    """It remembers operators between calls, so keep one for many declarations."""

    def __init__(self, index: Indexed) -> None:
        self._index = index
        self._operators: dict[str, Operator] = {}
        self._telescopes: dict[tuple[str, int], tuple[Tree, ...]] = {}
        self._last_scope: tuple[str, _Scope] | None = None

    def statement(self, declaration: Declaration) -> Tree:
        tokens = self._index.syntax(declaration).statement
        if tokens and declaration.kind in ("data", "record"):
            colon = _outermost(":", tokens)
            text = f"∀ {spelled(tokens[:colon])} → {spelled(tokens[colon + 1 :]) or BLANK}"
            return self._read(text, tokens, declaration)
        if tokens:
            return self._read(spelled(tokens), tokens, declaration)
        original = self._index.get(self._index.original(declaration.name))
        is_renaming = original and declaration.original and declaration.type in ("", original.type)
        if original and is_renaming and original.original is None:
            return self.statement(original)
        return self.printed(declaration.type, declaration.module)

    def printed(self, text: str, module: str, variables: Collection[str] = ()) -> Tree:
        scope = self._scope_of(module)
        tree = parse_type(text, scope.grammar, variables)
        return self._linked(tree, scope.full_names, frozenset(variables))

    def parameters(self, declaration: Declaration) -> tuple[Tree, ...]:
        found: tuple[Tree, ...] = ()
        for tokens in filter(None, self._index.syntax(declaration).parameters):
            key = declaration.module, tokens[0].start
            if key not in self._telescopes:
                telescope = tokens[: _outermost(":", tokens)]
                tree = self._read(f"∀ {spelled(telescope)} → _", telescope, declaration)
                self._telescopes[key] = _binders(tree)
            found += self._telescopes[key]
        return found

    def equation(self, declaration: Declaration) -> Equation | None:
        syntax = self._index.syntax(declaration)
        if declaration.kind != "function" or len(syntax.clauses) != 1:
            return None
        clause = syntax.body[: _outermost("where", syntax.body)]
        if (sign := _outermost("=", clause)) == len(clause):
            return None
        left, right = spelled(clause[:sign]), spelled(clause[sign + 1 :])
        return Equation(*(self._read(side, clause, declaration) for side in (left, right)))

    def arguments(self, tokens: Tokens, within: Declaration) -> tuple[Tree, ...]:
        return self._read(f"_ {spelled(tokens)}", tokens, within).arguments

    def operators(self, module: str) -> list[Operator]:
        declarations = self._index.module(module).declarations
        named = [self.operator(each) for each in declarations if BLANK in each.short_name]
        return [*named, *filter(None, map(self._notation, declarations))]

    def _read(self, text: str, tokens: Tokens, within: Declaration) -> Tree:
        """The tokens say which operators the text uses, so that it has one reading."""
        operators: dict[str, Operator] = {}
        full_names: dict[str, str] = {}
        for token in tokens:
            if token.role != "module" and (target := self._index.get(token.target or "")):
                target = self._renaming(token, target, within.module) or target
                operator = self._as_spelled(token, target)
                operators[operator.name] = operator
                if target.kind != "variable":
                    qualifier = token.text.removesuffix(unqualified(token.text))
                    full_names[qualifier + operator.name] = target.name
        around = [token for each in self._index.syntax(within).parameters for token in each]
        variables = {each.text for each in (*around, *tokens) if _binds_an_operator(each)}
        outer = None
        if any(token.role == "name" for token in tokens):
            outer = self._scope_of(within.module).grammar
        tree = parse_type(text, Grammar(operators.values(), outer), sorted(variables))
        return self._linked(tree, full_names)

    def _renaming(self, token: Token, target: Declaration, module: str) -> Declaration | None:
        """Agda may link a renamed name, such as `ℕ`, straight to its original."""
        if _spells(token, target):
            return None
        aliases = self._scope_of(module).aliases.get(target.name, ())
        return next((each for each in reversed(aliases) if _spells(token, each)), None)

    def _as_spelled(self, token: Token, target: Declaration) -> Operator:
        """The operator or plain name of which the token is a part."""
        operator, word = self.operator(target), unqualified(token.text)
        if _spells(token, target):
            return operator
        original = self._index.get(self._index.original(target.name)) or target
        if notation := self._notation(original):
            return notation
        # It was renamed where the index does not look, as in a `let`.
        if len(operator.words) == 1 and BLANK not in word:
            word = operator.name.replace(operator.words[0], word)
        return Operator.named(word, operator.associativity, operator.level)

    def operator(self, declaration: Declaration) -> Operator:
        if declaration.name not in self._operators:
            fixity = self._fixity(declaration)
            self._operators[declaration.name] = Operator.named(declaration.short_name, *fixity)
        return self._operators[declaration.name]

    def _fixity(self, declaration: Declaration) -> tuple[str, float]:
        fixity = declaration.fixity
        if fixity is None and (original := self._index.get(self._index.original(declaration.name))):
            fixity = original.fixity
        if fixity is None:
            return "infix", DEFAULT_LEVEL
        return _ASSOCIATIVITIES[fixity.associativity], fixity.level

    def _notation(self, declaration: Declaration) -> Operator | None:
        line = declaration.notation
        return read_syntax(line, *self._fixity(declaration)) if line else None

    def _scope_of(self, module: str) -> _Scope:
        """For text that Agda did not resolve: all that the module may see."""
        if self._last_scope is None or self._last_scope[0] != module:
            declarations = list(self._visible_from(module))
            visible = {each.short_name: each for each in declarations}
            operators = (self.operator(each) for name, each in visible.items() if BLANK in name)
            full_names = {name: each.name for name, each in visible.items()}
            aliases: dict[str, list[Declaration]] = {}
            for each in declarations:
                if original := each.original:
                    aliases.setdefault(original, []).append(each)
                    # Agda prints `Nat` where the library says `ℕ`.
                    printed = unqualified(original)
                    if original.startswith("Agda.") and full_names.get(printed) == original:
                        full_names[printed] = each.name
            self._last_scope = module, _Scope(Grammar(operators), full_names, aliases)
        return self._last_scope[1]

    def _visible_from(self, module: str) -> Iterator[Declaration]:
        """The likeliest last, which are those that its statements use."""
        index, direct = self._index, self._index.imports_of(module)
        for name in [*sorted(index.imported_by(module) - set(direct)), *sorted(direct), module]:
            for each in index.module(name).declarations if name in index.entries else ():
                if (
                    each.kind != "variable"
                    and not each.local
                    and (name == module or not each.private)
                ):
                    yield each
        used = {name for each in index.module(module).declarations for name in each.statement_uses}
        yield from (
            each for each in map(index.get, sorted(used)) if each and each.kind != "variable"
        )

    def _linked(
        self, tree: Tree, full_names: Mapping[str, str], bound: frozenset[str] = frozenset()
    ) -> Tree:
        head = tree.head if tree.head in bound else full_names.get(tree.head, tree.head)
        inner = bound | {tree.binds} if tree.binds else bound
        last = len(tree.arguments) - 1
        arguments = tuple(
            self._linked(each, full_names, inner if n == last and tree.head != HIDDEN else bound)
            for n, each in enumerate(tree.arguments)
        )
        return Tree(head, arguments, tree.binds, tree.visibility)


def _spells(token: Token, declaration: Declaration) -> bool:
    """Whether it is the name, or some of its parts."""
    word, name = unqualified(token.text), declaration.short_name
    return word == name or set(name_parts(word)) <= set(name_parts(name))


def _outermost(word: str, tokens: Tokens) -> int:
    """Where it first stands outside all brackets, or else the end."""
    depth = 0
    for n, token in enumerate(tokens):
        if depth == 0 and token.text == word:
            return n
        if token.role == "symbol":
            depth += sum(map(token.text.count, "({⦃")) - sum(map(token.text.count, ")}⦄"))
    return len(tokens)


def _binders(tree: Tree) -> tuple[Tree, ...]:
    binders = []
    while tree.head == ARROW:
        binders.append(tree.with_arguments(tree.arguments[:1]))
        tree = tree.arguments[1]
    return tuple(binders)


def _binds_an_operator(token: Token) -> bool:
    return token.role == "bound" and BLANK in token.text and token.binder in (None, token.start)
