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

from agentkit.checkers.agda.reading.types import Questions
from agentkit.drivers.agda.executable import Executable
from agentkit.drivers.agda.output import announced_module
from agentkit.drivers.agda.protocol import Interaction, Message, displayed, haskell_string
from agentkit.drivers.agda.root_module import root_module
from agentkit.process.budget import Budget
from agentkit.process.errors import LimitReached

ROOT_MODULE = "AgentkitIndexRoot"
ONLY_HOLES = "It has holes."
_UNFOLDING_SECONDS = 60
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
        self.budget = budget
        self._interaction: Interaction | None = None
        self._loaded = self.root_file

    @property
    def at_work(self) -> str:
        """The module that Agda was checking when a load broke off; else nothing."""
        return self._checking[-1] if self._checking else ""

    @property
    def peak_memory_bytes(self) -> int:
        return self._interaction.child.peak_memory_bytes if self._interaction else 0

    def close(self) -> None:
        interaction, self._interaction = self._interaction, None
        if interaction:
            interaction.child.end()

    def import_all(self, modules: Sequence[str], options: Sequence[str], more: str = "") -> Loaded:
        # With a hole, Agda writes no interface for the root.
        text = f"{root_module(ROOT_MODULE, modules, options)}{more}\n_ = ?\n"
        self.root_file.write_bytes(text.encode())
        return self._load(self.root_file, "None")

    def load(self, file: Path) -> Loaded:
        """For a file that cannot be imported, as one with holes cannot."""
        return self._load(file, "NonInteractive")

    def highlighting(self, file: Path) -> list[Message]:
        """Of an imported module. Empty if the file has changed since."""
        command = f"Cmd_load_highlighting_info {haskell_string(str(file))}"
        return list(self._ask(command, "NonInteractive"))

    def types_of(self, module: str, options: Sequence[str], asked: Questions) -> dict[str, str]:
        """On one line, and without qualifiers. A name that Agda cannot type is left out.

        The root imports this module alone, so that no answer depends on what else was wanted.
        """
        if self._loaded != self.root_file:  # It is the module itself, which cannot be imported.
            return self._declared_types("", [*asked.declared, *asked.instances])
        using = f"module Asked where open {module} public using ( {' ; '.join(asked.instances)} )"
        self.import_all([module], options, using if asked.instances else "")
        types = self._declared_types(f"{module}.", asked.declared)
        return types | self._normal_types() if asked.instances else types

    def _declared_types(self, qualifier: str, names: Sequence[str]) -> dict[str, str]:
        """Each question is put as a wrong application, since Agda undoes a failed command.

        After one that succeeds, it would print the next type with this one's variable names.
        """
        types = {}
        for name in names:
            term = haskell_string(f"{qualifier}{name} {{agentkit = _}}")
            answer = displayed(list(self._ask(f"Cmd_infer_toplevel AsIs {term}")))
            if found := _TYPE_IN_ERROR.search(answer.get("error", {}).get("message", "")):
                types[name] = _plain(found[1])
        return types

    def _normal_types(self) -> dict[str, str]:
        """An instance's type is full of projections from its arguments, until it is unfolded."""
        command = 'Cmd_show_module_contents_toplevel Normalised "Asked"'
        try:
            answer = displayed(list(self._ask(command, seconds=_UNFOLDING_SECONDS)))
        except LimitReached:
            return {}
        return {each["name"]: _plain(each["term"]) for each in answer.get("contents", ())}

    def _load(self, file: Path, highlighting: str) -> Loaded:
        self._loaded, self._checking = file, []
        messages = list(self._ask(f"Cmd_load {haskell_string(str(file))} []", highlighting))
        self._checking = []
        info = displayed(messages)
        if info["kind"] == "Error":
            return Loaded(messages, info["error"]["message"], None)
        complaints = [
            *(each["message"] for each in info["errors"]),
            *(["It has unsolved metas."] if info["invisibleGoals"] else []),
            *([ONLY_HOLES] if info["visibleGoals"] else []),
        ]
        return Loaded(messages, None, next(iter(complaints), None))

    def _ask(
        self, command: str, highlighting: str = "None", seconds: float | None = None
    ) -> Iterator[Message]:
        base = self.budget
        budget = _ModuleBudget(base.task, seconds or base.seconds, base.memory_bytes, base.program)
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


def _plain(printed: str) -> str:
    return _QUALIFIER.sub("", " ".join(printed.split()))
