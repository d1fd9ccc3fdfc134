"""An interactive Agda that gives the links of one library's modules, and the types of names.

Interfaces hold their highlighting. So a root module imports many modules at once, and each is
then asked for, which checks nothing that was checked before.
"""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from agentkit.drivers.agda.executable import Executable
from agentkit.drivers.agda.output import announced_module
from agentkit.drivers.agda.protocol import Interaction, Message, displayed, haskell_string
from agentkit.files import write_atomically
from agentkit.process.budget import Budget
from agentkit.process.errors import LimitReached

ROOT_MODULE = "AgentkitIndexRoot"
# A module that imports one with such an option must have it too.
_INFECTIVE = re.compile(
    r"--(?:cohesion|cubical|erased-cubical|erased-matches|erasure|flat-split|guarded|guardedness"
    r"|polarity|prop|rewriting|sized-types|two-level)(?:=\S+)?"
)
_TYPE_IN_ERROR = re.compile(r"(?s)\bvalid\s+argument\s+to\s+a\s+function\s+of\s+type\s+(.*)")
_QUALIFIER = re.compile(r'(?<![^\s({.])(?:[^\s(){};.@"\d][^\s(){};.@"]*\.)+(?=[^\s(){};.])')


class Loaded(NamedTuple):
    messages: list[Message]
    error: str | None
    """Set if nothing was loaded."""
    complaint: str | None
    """Why batch Agda would reject what was loaded."""


@dataclass(frozen=True)
class _ModuleBudget(Budget):
    """The time is for each module that one load has to check."""

    since: list[float] = field(default_factory=lambda: [time.monotonic()])

    def check_time(self) -> None:
        self.task.stop_if_cancelled()
        if time.monotonic() - self.since[0] > self.seconds:
            raise LimitReached("time", f"{self.seconds:g} s", self.program)


class Linker:
    def __init__(
        self,
        agda: Executable,
        arguments: Sequence[str],
        folder: Path,
        budget: Budget,
    ) -> None:
        self.root_file = folder / f"{ROOT_MODULE}.agda"
        self._checking: list[str] = []
        """The modules that Agda has begun and not finished, the innermost last."""
        self._start = partial(Interaction, agda, folder, arguments)
        self._budget = budget
        self._interaction: Interaction | None = None
        self._loaded = self.root_file
        self._holes: dict[str, int] = {}

    @property
    def at_work(self) -> str:
        """The module that Agda was checking when a load broke off; else nothing."""
        return self._checking[-1] if self._checking else ""

    def close(self) -> None:
        interaction, self._interaction = self._interaction, None
        if interaction:
            interaction.child.end()

    def import_all(self, modules: Sequence[str], options: Sequence[str]) -> Loaded:
        """Each has a hole that sees it alone, so no answer depends on what else is imported."""
        flags = sorted(set(filter(_INFECTIVE.fullmatch, options)))
        if "--cubical" in flags:
            flags = [each for each in flags if not each.endswith(("-erased-cubical", "=erased"))]
        lines = [f"{{-# OPTIONS {' '.join(flags)} #-}}", f"module {ROOT_MODULE} where"]
        for number, module in enumerate(modules):
            lines += [f"module Scope{number} where", f"  import {module}", "  _ = ?"]
        write_atomically(self.root_file, "\n".join([*lines, ""]).encode())
        self._holes = {module: number for number, module in enumerate(modules)}
        return self._load(self.root_file, "None")

    def load(self, file: Path) -> Loaded:
        """For a file that cannot be imported, as one with holes cannot."""
        return self._load(file, "NonInteractive")

    def highlighting(self, file: Path) -> list[Message]:
        """Of an imported module. Empty if the file has changed since."""
        command = f"Cmd_load_highlighting_info {haskell_string(str(file))}"
        return list(self._ask(command, "NonInteractive"))

    def type_of(self, module: str, name: str) -> str | None:
        """On one line, and without qualifiers.

        The question is put as a wrong application, since Agda undoes a failed command. After one
        that succeeds, it would print the next type with this one's variable names.
        """
        if self._loaded == self.root_file:
            term = haskell_string(f"{module}.{name} {{agentkit = _}}")
            command = f"Cmd_infer AsIs {self._holes[module]} noRange {term}"
        else:
            command = f"Cmd_infer_toplevel AsIs {haskell_string(f'{name} {{agentkit = _}}')}"
        error = displayed(list(self._ask(command))).get("error", {}).get("message", "")
        found = _TYPE_IN_ERROR.search(error)
        return _QUALIFIER.sub("", " ".join(found[1].split())) if found else None

    def _load(self, file: Path, highlighting: str) -> Loaded:
        self._loaded, self._checking = file, []
        messages = list(self._ask(f"Cmd_load {haskell_string(str(file))} []", highlighting))
        self._checking = []
        info = displayed(messages)
        if info["kind"] == "Error":
            return Loaded(messages, info["error"]["message"], None)
        complaints = [
            *(each["message"] for each in info["errors"]),
            *(["It has holes."] if info["visibleGoals"] else []),
            *(["It has unsolved metas."] if info["invisibleGoals"] else []),
        ]
        return Loaded(messages, None, next(iter(complaints), None))

    def _ask(self, command: str, highlighting: str = "None") -> Iterator[Message]:
        base = self._budget
        budget = _ModuleBudget(base.task, base.seconds, base.memory_bytes, base.program)
        self._interaction = self._interaction or self._start()
        try:
            for message in self._interaction.ask(self._loaded, command, budget, highlighting):
                if message["kind"] == "RunningInfo":
                    self._follow(message["message"], budget)
                else:
                    yield message
        except BaseException:
            self.close()
            raise

    def _follow(self, text: str, budget: _ModuleBudget) -> None:
        line = text.rstrip("\n")
        if module := announced_module(line):
            budget.since[0] = time.monotonic()
            # Agda indents by the depth of the import.
            del self._checking[len(line) - len(line.lstrip()) :]
            if module.verb == "Checking":
                self._checking.append(module.name)
            if module.name != ROOT_MODULE:
                budget.task.activity = module.activity
        elif line.lstrip().startswith("Finished ") and self._checking:
            self._checking.pop()
