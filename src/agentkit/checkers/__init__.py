"""What agentkit knows about each proof checker. A new one is a module and a line below."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from agentkit.checkers import agda, lean, rocq
from agentkit.checkers.diagnostics import Diagnostic


class Checker(Protocol):
    PROGRAMS: tuple[str, ...]

    def parse_diagnostics(self, lines: Iterable[str]) -> Iterator[Diagnostic]: ...


CHECKERS: dict[str, Checker] = {"agda": agda, "lean": lean, "rocq": rocq}
