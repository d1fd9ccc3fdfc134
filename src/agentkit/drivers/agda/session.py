"""The questions that a kept Agda answers about its loaded file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from agentkit.checkers.diagnostics import Diagnostic
from agentkit.drivers.agda import attempts, auto, quotation, split
from agentkit.drivers.agda.binders import with_own_names
from agentkit.drivers.agda.causes import find_causes
from agentkit.drivers.agda.loaded import LoadedFile, rejection
from agentkit.drivers.agda.protocol import haskell_string
from agentkit.drivers.agda.readable import readable
from agentkit.drivers.agda.remainder import read_remainder
from agentkit.drivers.agda.spelling import ANONYMOUS
from agentkit.drivers.agda.statements import imported_modules
from agentkit.drivers.base import SECONDS_FOR_A_TERM
from agentkit.drivers.errors import Rejection
from agentkit.drivers.types import (
    Attempt,
    Binding,
    Cause,
    Exports,
    Form,
    Goal,
    Hole,
    Meaning,
    Place,
    Quotation,
    Remainder,
    Search,
    SearchOptions,
    SessionState,
    Split,
)


@dataclass(frozen=True)
class AgdaSession:
    state: SessionState
    file: LoadedFile

    @property
    def requests(self) -> tuple[str, ...]:
        return tuple(self.file.process.agda.requests)

    def remainder(self) -> Remainder:
        return read_remainder(self.file)

    def require_loaded(self) -> None:
        if self.state.error:
            raise rejection("load", self.state.error)

    def goal(self, hole: Hole, form: Form = "Normalised") -> Goal:
        command = f'Cmd_goal_type_context {form} {self.file.goal_id(hole)} noRange ""'
        info = self.file.ask("goal", command)
        context = (
            Binding(each["reifiedName"], each["binding"], each["inScope"])
            for each in info["entries"]
        )
        return Goal(info["type"], tuple(context))

    def type_of(self, term: str, hole: Hole | None = None, form: Form = "Normalised") -> str:
        return self._expression(hole, "Cmd_infer", form, term)

    def normalize(self, term: str, hole: Hole | None = None) -> str:
        return self._expression(hole, "Cmd_compute", "DefaultCompute", term)

    def resolve(self, name: str, hole: Hole | None = None) -> tuple[Meaning, ...]:
        self.file.require_own_scope(hole)
        meanings = self.file.resolve(name.strip(), hole)
        modules = self.file.process.modules
        return tuple(
            replace(
                self._writable(each, name.strip(), hole),
                definition=quotation.behind_renaming(each, modules) or each.definition,
            )
            for each in meanings
        )

    def exports(self, module: str = "") -> Exports:
        command = f"Cmd_show_module_contents_toplevel Simplified {haskell_string(module)}"
        file = self.file
        try:
            info = file.ask("module", command)
        except Rejection as error:
            if error.stage == "load" or module not in imported_modules(file.statements):
                raise
            # `open import M arguments` binds no name to M.
            file.add_import(module)
            info = file.ask("module", command)
        names = (Binding(each["name"], each["term"]) for each in info["contents"])
        return Exports(tuple(names), tuple(info["names"]), tuple(info.get("telescope", ())))

    def quote(self, definition: Place) -> Quotation | None:
        return quotation.quote(definition)

    def readable(self, text: str, hole: Hole | None = None) -> str:
        return readable(self.file, hole, text)

    def causes(self, diagnostics: Iterable[Diagnostic]) -> tuple[Cause, ...]:
        return find_causes(diagnostics, set(self.file.process.modules.values()))

    def try_terms(
        self, hole: Hole, terms: Sequence[str], seconds: float = SECONDS_FOR_A_TERM
    ) -> tuple[Attempt, ...]:
        return attempts.try_terms(self.file, hole, terms, seconds)

    def split(self, hole: Hole, variables: Sequence[str] = ()) -> Split:
        return split.split(self.file, hole, variables)

    def refine(self, hole: Hole, term: str = "") -> Split:
        return split.refine(self.file, hole, term)

    def auto(self, hole: Hole, options: SearchOptions) -> Search:
        return auto.search(self.file, hole, options)

    def _expression(self, hole: Hole | None, command: str, mode: str, term: str) -> str:
        self.file.require_own_scope(hole)
        return with_own_names(
            self.file, lambda: self.file.ask_in(hole, command, mode, term)["expr"]
        )

    def _writable(self, meaning: Meaning, asked: str, hole: Hole | None) -> Meaning:
        """Agda names what passes through an anonymous module `_.name`, which cannot be written."""
        if not (meaning.qualified and ANONYMOUS.search(meaning.qualified)):
            return meaning
        last = asked.rpartition(".")[2]
        modules = {path: name for name, path in self.file.process.modules.items()}
        places = [meaning.definition, *(step.place for step in reversed(meaning.steps))]
        homes = [modules[each.file] for each in places if each and each.file in modules]
        spellings = [ANONYMOUS.sub("", meaning.qualified), *(f"{each}.{last}" for each in homes)]
        for spelling in spellings:
            others = self.file.resolve(spelling, hole) if "." in spelling else []
            if any(each.definition == meaning.definition for each in others):
                return replace(meaning, qualified=spelling)
        return replace(meaning, qualified=asked)
