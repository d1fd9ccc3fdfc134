"""Full names for what a module declares, and for what its words refer to."""

from collections import Counter
from collections.abc import Iterable, Mapping

from agentkit.checkers.agda.reading.drafts import Draft, Outline, Scope
from agentkit.checkers.agda.reading.lexer import Word
from agentkit.checkers.declarations import Known, Token, Tokens


class Names:
    def __init__(self, module: str, outline: Outline, known: Known) -> None:
        self.module = module
        self._known = known
        self._tokens: dict[Word, Token] = {}
        self._guesses: Mapping[str, str] = {}
        self._number(outline.drafts)
        self.sites = {each.word.start: each.name for each in outline.drafts}
        self.sites |= {word.start: self.of(scope) for word, scope in outline.modules}
        self._modules = {word.text: self.of(scope) for word, scope in outline.modules}
        for new, old in outline.module_aliases:
            self.sites[new.start] = self._modules[new.text] = self.module_named(old)

    def of(self, scope: Scope) -> str:
        name = self.module
        for part in scope.path:
            name = f"{name}.{part}" if isinstance(part, str) else part.name
        return name

    def module_named(self, word: Word) -> str:
        return self._target(word) if word.site else self._modules.get(word.text, word.text)

    def guess_by(self, spellings: Mapping[str, str]) -> None:
        """Give unresolved words these targets."""
        self._guesses = spellings
        self._tokens.clear()

    def tokens(self, words: Iterable[Word]) -> Tokens:
        made = self._tokens
        return tuple([made.get(word) or self._token(word) for word in words])

    def _token(self, word: Word) -> Token:
        target = binder = None
        if word.site is None:
            target = self._guesses.get(word.text) if word.role == "name" else None
        elif word.role == "bound":
            binder = word.site[1]
        else:
            target = self._target(word)
        token = self._tokens[word] = Token(word.text, word.role, word.start, target, binder)
        return token

    def _target(self, word: Word) -> str:
        assert word.site
        module, offset = word.site
        if word.role == "module" and offset == 0:
            return module
        if module == self.module:
            sites = self.sites
        else:
            sites = found.sites if (found := self._known.outline(module)) else {}
        return sites.get(offset) or f"{module}.{word.text.rpartition('.')[2]}"

    def _number(self, drafts: list[Draft]) -> None:
        """A public declaration keeps the plain name, whatever private ones come and go."""
        taken: Counter[str] = Counter()

        def precedence(draft: Draft) -> tuple[int, bool, bool]:
            holders = sum(isinstance(part, Draft) for part in draft.scope.path)
            return holders, draft.scope.private, draft.kind == "alias"

        for draft in sorted(drafts, key=precedence):
            name = f"{self.of(draft.scope)}.{draft.word.text}"
            taken[name] += 1
            draft.name = name if taken[name] == 1 else f"{name}@{taken[name]}"
