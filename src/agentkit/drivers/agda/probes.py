"""The quick questions of a proof search, which loads its own texts and asks many things of each.

Unlike a session's questions, none reloads to make sure, and a no is `None`. So an answer is a
lead: only a load of the text with a term in it shows that the term fits.
"""

import re
from collections.abc import Callable, Sequence
from typing import Literal

import psutil

from agentkit.drivers.agda.attempts import UNPRINTABLE, check_request, is_readable
from agentkit.drivers.agda.auto import SOLUTION
from agentkit.drivers.agda.load import Load
from agentkit.drivers.agda.loaded import LoadedFile
from agentkit.drivers.agda.protocol import Message, displayed, haskell_string
from agentkit.drivers.agda.source import Source
from agentkit.drivers.agda.versions import has_mimer, version_numbers
from agentkit.drivers.agda.why_in_scope import parse_meanings
from agentkit.drivers.types import Binding, Form, Goal, Meaning

Lead = Literal["fits", "unsure", "no"]
"""`unsure`: the term waits for an argument that Agda has not inferred, or cannot be shown."""
META = re.compile(r"(?<![^\s({⦃])_(?:[^\s(){}]*_)?\d+(?![^\s)}⦄])")
NO_GOAL = -1


class Prober:
    """`allowance` is called before each probe. It says how long that may take, or raises."""

    def __init__(self, file: LoadedFile, allowance: Callable[[], float]) -> None:
        self._file = file
        self._allowance = allowance
        leader = psutil.Process(file.process.agda.child.pid)
        self._family = [leader, *leader.children(recursive=True)]
        """Agda, and any wrapper around it."""
        self._spent: set[int] = set()
        self._is_readable: dict[int, bool] = {}
        self._metas = len(file.load.meta_types)
        self.version = version_numbers(file.target.executable.version)
        self.shows_terms = self.version >= (2, 8)
        self.has_mimer = has_mimer(file.target.executable.version)

    @property
    def modules(self) -> dict[str, str]:
        """The source of each module that Agda has read, by the module's name."""
        return self._file.process.modules

    def cpu_seconds(self) -> float:
        try:
            return sum(sum(each.cpu_times()[:2]) for each in self._family)
        except psutil.Error:
            return 0.0

    def load(self, source: Source) -> Load:
        self._spent, self._is_readable = set(), {}
        load = self._file.load_instead(source)
        self._metas = len(load.meta_types)
        return load

    def has_spent(self, goal: int) -> bool:
        """Whether it is gone until the next load."""
        return goal in self._spent

    def goal(self, goal: int, form: Form) -> Goal | None:
        if not (info := self._at(goal, f"Cmd_goal_type_context {form}")):
            return None
        context = (
            Binding(each["reifiedName"], _one_line(each["binding"]), each["inScope"])
            for each in info["entries"]
        )
        return Goal(_one_line(info["type"]), tuple(context))

    def type_of(self, goal: int, term: str, form: Form) -> str | None:
        info = self._at(goal, f"Cmd_infer {form}", term)
        return _one_line(info["expr"]) if info else None

    def normal_form(self, goal: int, term: str) -> str | None:
        info = self._at(goal, "Cmd_compute DefaultCompute", term)
        return _one_line(info["expr"]) if info else None

    def check(self, goal: int, term: str) -> Lead:
        """At a goal that Agda cannot read back, the term is given, which may spend the goal."""
        if self._is_readable.get(goal, True):
            replies = self._send(check_request(goal, term))
            if info := _answer(replies):
                return "unsure" if META.search(info["typeAux"]["term"]) else "fits"
            if UNPRINTABLE.search(str(replies)):
                return "unsure"
            if goal not in self._is_readable:
                self._is_readable[goal] = is_readable(goal, self._send)
            if self._is_readable[goal]:
                return "no"
        if not (info := self._at(goal, "Cmd_give WithoutForce", term)):
            return "no"
        self._spend(goal)
        before, self._metas = self._metas, len(info["invisibleGoals"])
        return "fits" if self._metas <= before else "unsure"

    def meanings(self, goal: int, name: str) -> list[Meaning]:
        """At the top level, for a goal that is gone.

        This is no probe: it costs a hundredth of what an error about a missing name does.
        """
        place = "_toplevel" if goal == NO_GOAL or goal in self._spent else f" {goal} noRange"
        request = f"Cmd_why_in_scope{place} {haskell_string(name)}"
        info = displayed(self._file.process.ask(request, self._file.budget.renewed()))
        return parse_meanings(info.get("message", ""))

    def top_level_names(self, form: Form) -> list[Binding] | None:
        """Those that the end of the file can write unqualified."""
        info = _answer(self._send(f'Cmd_search_about_toplevel {form} "\\"\\""'))
        return _bindings(info["results"]) if info else None

    def contents(self, goal: int, module: str, form: Form) -> list[Binding]:
        info = self._at(goal, f"Cmd_show_module_contents {form}", module)
        return _bindings(info["contents"]) if info else []

    def cases(self, goal: int, variables: Sequence[str]) -> list[str] | None:
        """Agda's clauses, each ending in `?` unless it is absurd."""
        replies = self._send(_request(goal, "Cmd_make_case", " ".join(variables)))
        found = next((each for each in replies if each["kind"] == "MakeCase"), None)
        return [*map(_one_line, found["clauses"])] if found else None

    def introductions(self, goal: int) -> tuple[str | None, list[str]]:
        """The one way to build a value, which spends the goal; or else the constructors."""
        replies = self._send(_request(goal, "Cmd_refine_or_intro False"))
        if given := [each["giveResult"].get("str") for each in replies if "giveResult" in each]:
            self._spend(goal)
            return _one_line(given[0]), []
        return None, (_answer(replies) or {}).get("constructors", [])

    def solutions(self, goal: int, seconds: float) -> list[str]:
        """From Agda's own search, which skips the termination check."""
        command = "Cmd_autoOne AsIs" if self.has_mimer else "Cmd_autoOne"
        info = self._at(goal, command, f"-l -t {seconds * 1000:.0f}ms")
        return [*map(_one_line, SOLUTION.split(info.get("info", ""))[1:])] if info else []

    def _at(self, goal: int, command: str, text: str = "") -> Message | None:
        return None if goal in self._spent else _answer(self._send(_request(goal, command, text)))

    def _spend(self, goal: int) -> None:
        self._file.forget()
        self._spent.add(goal)

    def _send(self, command: str) -> list[Message]:
        file = self._file
        return file.process.ask_within(self._allowance(), command, file.budget.renewed()) or []


def _request(goal: int, command: str, text: str = "") -> str:
    return f"{command} {goal} noRange {haskell_string(text)}"


def _answer(replies: Sequence[Message]) -> Message | None:
    shown = [each["info"] for each in replies if each["kind"] == "DisplayInfo"]
    if not shown or shown[-1]["kind"] == "Error":
        return None
    answer: Message = shown[-1].get("goalInfo", shown[-1])
    return answer


def _bindings(entries: Sequence[Message]) -> list[Binding]:
    return [Binding(each["name"], _one_line(each["term"])) for each in entries]


def _one_line(text: str) -> str:
    return " ".join(text.split())
