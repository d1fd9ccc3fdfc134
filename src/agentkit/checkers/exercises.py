"""Making exercises of a prover's source text, and what the judge of an answer reads in it."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple, Protocol

from agentkit.checkers.declarations import Declaration, Reading
from agentkit.checkers.diagnostics import Diagnostic


class Exercise(NamedTuple):
    """Two texts of one module, which can stand beside the module that they were made of."""

    obligation: str
    gold: str


class Original(NamedTuple):
    reading: Reading
    file: str
    options: tuple[str, ...]
    """Those that it has from its library."""


class Exercises(Protocol):
    @property
    def suffix(self) -> str:
        """Of the files that it makes."""

    def can_hide(self, original: Original, lemma: Declaration, cut: bool) -> bool:
        """Whether the module stands with a hole for that proof; if `cut`, also when ended there."""

    def make(
        self, original: Original, lemmas: Sequence[Declaration], cut: bool, name: str
    ) -> Exercise:
        """`name` is the new module's."""

    def folder_for(self, module: str, file: PurePosixPath) -> PurePosixPath:
        """Where an exercise made of the module in that file finds its imports."""

    def tampering(self, file: str, given: str, answer: str) -> str | None:
        """A sentence, if the answer changes the rules by which its text is read or checked."""

    def reports_a_hole(self, diagnostic: Diagnostic) -> bool: ...
