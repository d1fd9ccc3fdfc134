"""The kept Agda as one search uses it: what a name means there, and whether it may be used."""

from collections.abc import Collection, Mapping, Sequence

from agentkit.checkers.agda.reading.lexer import lex
from agentkit.checkers.declarations import Declaration
from agentkit.checkers.trees import unqualified
from agentkit.drivers.agda.probes import NO_GOAL, Prober
from agentkit.drivers.agda.spelling import QUALIFIED, home_module, stands_for
from agentkit.drivers.types import Binding, Form, Meaning
from agentkit.prove.account import Account
from agentkit.prove.exclusions import Exclusions
from agentkit.prove.fixities import HoleGrammar
from agentkit.prove.library import Library
from agentkit.prove.obligation import Obligation
from agentkit.prove.options import Options

# A draft turns earlier lemmas into postulates.
_VALUES = ("defined name", "postulate", "constructor", "record field")


class Workshop:
    def __init__(
        self,
        obligation: Obligation,
        library: Library,
        options: Options,
        prober: Prober,
        account: Account,
        barred: Collection[str],
    ) -> None:
        self.obligation = obligation
        self.library = library
        self.options = options
        self.prober = prober
        self.account = account
        self.exclusions = Exclusions(obligation, library, options, barred, self.meanings)
        self.grammar = HoleGrammar(library.fixities, self._declaration)
        self.goal = NO_GOAL
        """Agda's number for the goal at work. All of a hole's goals see the same definitions."""
        self.imports: list[str] = []
        """The modules that drafts import for their lemmas, from the next load on."""
        self._vetted: set[str] = set()
        self._meanings: dict[str, list[Meaning]] = {}

    def meanings(self, name: str) -> Sequence[Meaning]:
        """But for local variables, which differ from goal to goal."""
        if name not in self._meanings:
            self._meanings[name] = [e for e in self.prober.meanings(self.goal, name) if e.qualified]
        return self._meanings[name]

    def _declaration(self, name: str) -> Declaration | None:
        return next(filter(None, map(self.library.declaration, self.meanings(name))), None)

    def after_a_load(self) -> None:
        """Its goals have other numbers, and its imports may have brought new names."""
        self.goal = NO_GOAL
        self._meanings = {name: found for name, found in self._meanings.items() if found}

    def is_value(self, name: str) -> bool:
        return any(each.is_a(*_VALUES) for each in self.meanings(name))

    def is_constructor(self, name: str) -> bool:
        return any(each.is_a("constructor") for each in self.meanings(name))

    def may_be_variable(self, word: str) -> bool:
        """In a pattern."""
        return not (self.is_constructor(word) or self.is_constructor(f"_{word}_"))

    def is_projection(self, name: str) -> bool:
        return any(each.is_a("record field") for each in self.meanings(name))

    def data_type(self, name: str) -> str | None:
        """Its last name, which a copy in an applied module shares."""
        found = (each for each in self.meanings(name) if each.is_a("data type"))
        return next((unqualified(each.qualified or name) for each in found), None)

    def coinductive_fields(self, record: str) -> list[str]:
        for each in self.meanings(record):
            if each.definition and each.is_a("record type"):
                name = unqualified(each.qualified or record)
                fields = self.library.coinductive(each.definition.file).get(name, ())
                return [self.spelling(f"{name}.{e}") or f"{record}.{e}" for e in fields]
        return []

    def is_module(self, name: str) -> bool:
        return any(each.is_a("module") for each in self.meanings(name))

    def type_of(self, term: str, form: Form = "Normalised") -> str | None:
        return self.prober.type_of(self.goal, term, form)

    def contents(self, module: str, form: Form = "Normalised") -> list[Binding]:
        return self.prober.contents(self.goal, module, form) if self.is_module(module) else []

    def spelling(self, name: str) -> str | None:
        """How to write a name that Agda printed, which may be out of scope as it stands."""
        parts = name.split(".")
        for start in reversed(range(len(parts))):
            short = ".".join(parts[start:])
            meanings = [e for e in self.meanings(short) if not e.description.startswith("a module")]
            if meanings and (short == name or all(stands_for(each, name) for each in meanings)):
                return None if self.options.local and "." in short else short
        return None

    def repaired(self, text: str) -> tuple[str, tuple[str, ...]] | None:
        """What Agda printed, with its names in scope; and the imports which that takes."""
        spellings, imports = {}, set[str]()
        for name in dict.fromkeys(QUALIFIED.findall(text)):
            qualifier, _, last = name.rpartition(".")
            operator = self.spelling(f"{qualifier}._{last}_") if "_" not in last else None
            if spelling := self.spelling(name) or (
                operator and operator.replace(f"_{last}_", last)
            ):
                spellings[name] = spelling
            elif (module := home_module(name, self.prober.modules)) and not self.options.local:
                imports.add(module)
            else:
                return None
        return respelled(text, spellings), tuple(sorted(imports))

    def allows(self, name: str, declaration: Declaration | None = None) -> bool:
        if name not in self._vetted:
            self._vetted.add(name)
            with self.account.apart():  # It reads the index.
                if exclusion := self.exclusions.of(name, declaration):
                    self.account.excluded[name] = exclusion
        return name not in self.account.excluded

    def names_in(self, text: str, variables: Collection[str] = ()) -> list[str]:
        own = (self.obligation.name, *variables)
        return [*dict.fromkeys(e.text for e in lex(text) if e.role == "name" and e.text not in own)]


def respelled(text: str, spellings: Mapping[str, str]) -> str:
    return QUALIFIED.sub(lambda found: spellings.get(found[0], found[0]), text)
