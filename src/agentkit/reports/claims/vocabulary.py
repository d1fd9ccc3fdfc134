"""The words that a report may use for tools, for runs and for their facts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from agentkit.checkers.registry import checking_programs
from agentkit.reports.facts.listing import RunFact, stems
from agentkit.runs.kinds import KINDS, Run
from agentkit.terminal import printable

# A report can speak of a tool that its runs neither call nor list, or cite no runs at all.
AGDA_TOOLS = (
    *("check_file", "check_project", "get_diagnostics", "get_goal", "fill_hole", "type_of"),
    *("normalize", "resolve_name", "definition_of", "exports_of", "get_dependencies"),
    *("search_by_name", "search_by_type", "search_in_scope"),
)
NARYA_TOOLS = tuple(
    f"narya_{name}"
    for name in (
        *("start", "sync", "holes", "split", "try", "synth", "solve", "exec", "check"),
        *("check_file", "audit", "search", "lookup", "toc", "close", "sessions", "health"),
    )
)
USUAL_GATES = (
    "agentkit gate",
    "make check",
    *(f"{program} build" for program, words in checking_programs().items() if "build" in words),
)

_GATE_TOOL = re.compile(r"(?:^|[_-])(?:check[_-]project|build)$")


@dataclass(frozen=True)
class Vocabulary:
    tools: dict[str, str]
    """Each tool's name, by its lowercase form."""
    called: tuple[str, ...]
    """The tools that were called, the most used first."""
    gate_commands: frozenset[str]
    facts: tuple[RunFact, ...] = ()
    """Those that prose can mean by their words."""
    runs: dict[str, Run] = field(default_factory=dict)
    """By the names that pick one out, in lowercase."""

    @cached_property
    def subjects(self) -> dict[str, str]:
        """The kind of run that each word turns a sentence to."""
        return {word: name for name, kind in KINDS.items() for word in stems(kind.subjects)}

    def words_of(self, kind: str | None) -> frozenset[str]:
        """All the words that the facts of that kind give."""
        groups = (group for each in self.facts if each.kind == kind for group in each.groups)
        return frozenset(word for word, of in self.subjects.items() if of == kind).union(*groups)

    def tool(self, name: str) -> str | None:
        """The tool that a name stands for, with or without its client's prefix."""
        name = " ".join(name.lower().split())
        return self.tools.get(name) or self.tools.get(name.removesuffix("()").rpartition("__")[2])

    def including(self, tools: Iterable[str]) -> "Vocabulary":
        """With the tools that a header lists, which stand for the calls if none were logged."""
        listed = tuple(tools)
        known = {tool.lower(): tool for tool in listed} | self.tools
        return replace(self, tools=known, called=self.called or listed)

    def tool_for(self, noun: str | None) -> str | None:
        """The tool that "the twelve checks" or "six fills" most likely means."""
        verb = {"checks": "check", "check": "check", "fills": "fill"}.get(noun or "")
        return next((tool for tool in self.called if verb and verb in tool), None)


def vocabulary_of(
    called: Iterable[str], offered: Iterable[str] = (), gate_commands: Iterable[str] = ()
) -> Vocabulary:
    called = tuple(called)
    return Vocabulary(
        {
            spelling_of(tool).lower(): tool
            for tool in (*AGDA_TOOLS, *NARYA_TOOLS, *offered, *called)
        },
        called,
        frozenset(command.lower() for command in (*USUAL_GATES, *gate_commands)),
    )


def runs_the_gate(tool: str) -> bool:
    return _GATE_TOOL.search(tool) is not None


def spelling_of(tool: str) -> str:
    """The name as a code span can hold it. A client may call a tool by any string at all."""
    return " ".join(printable(tool).replace("`", "'").split()) or "?"
