"""As much of the operators' fixities as decides how a text is grouped."""

from collections.abc import Callable, Iterator

from agentkit.checkers.declarations import Fixity, Token, Tokens

_OPENING, _CLOSING = ("(", "{", "⦃", "⦇"), (")", "}", "⦄", "⦈")
_SEPARATORS = ("→", "->", "=", ":", ";", "|", "where", "in", "with")


def grouping(tokens: Tokens, fixity_of: Callable[[Token], Fixity | None]) -> Iterator[str]:
    """For each run of operators side by side, their order. `6` to `7` under a `4` changes none."""
    for run in _runs(tokens):
        fixities = list(filter(None, map(fixity_of, run)))
        levels = [each.level for each in fixities]
        ranks = sorted(set(levels))
        for each in fixities if len(fixities) > 1 else ():
            has_a_peer = levels.count(each.level) > 1
            yield f"{ranks.index(each.level)}{each.associativity if has_a_peer else ''}"


def _runs(tokens: Tokens) -> Iterator[list[Token]]:
    nested: list[list[Token]] = [[]]
    for token in tokens:
        if token.text in _OPENING:
            nested.append([])
        elif token.text in _CLOSING and len(nested) > 1:
            yield nested.pop()
        elif token.text in _SEPARATORS:
            yield nested.pop()
            nested.append([])
        else:
            nested[-1].append(token)
    yield from nested
