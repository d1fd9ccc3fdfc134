"""What Agda's own rules tell from an index."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache

from agentkit.checkers.agda.language.applications import Applications
from agentkit.checkers.agda.language.instances import Instances
from agentkit.checkers.agda.language.trees import TypeTrees
from agentkit.checkers.declarations import Declaration, Syntax, Token
from agentkit.checkers.language import Application, Indexed, Language

# Notation that stands for whatever has these names where it is used.
_SUGAR = {"do": ("_>>=_", "_>>_"), "⦇": ("pure", "_<*>_", "_<|>_", "empty")}


class AgdaLanguage(Language):
    def __init__(self, index: Indexed) -> None:
        super().__init__(index)
        self.trees = TypeTrees(index)
        self._instances = Instances(index)
        self._applications = cache(lambda module: Applications(index, module))

    def instances(
        self, declaration: Declaration, uses: Iterable[str], reach: Callable[[], Collection[str]]
    ) -> set[str]:
        return self._instances.candidates(declaration, uses, reach)

    def behind_notation(self, declaration: Declaration) -> Iterator[str]:
        words = {token.text for token in self.index.syntax(declaration).body}
        for word in words.intersection(_SUGAR):
            for module in self.index.in_view_of(declaration.module):
                for each in self.index.module(module).declarations:
                    if each.short_name in _SUGAR[word]:
                        yield each.name

    def applications(self, token: Token, module: str, syntax: Syntax | None) -> list[Application]:
        visible = self._applications(module)
        return list(visible.of_name(token, syntax)) if syntax else visible.of_module(token)
