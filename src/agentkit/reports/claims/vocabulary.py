"""The names that a report may use for tools and for the gate."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from agentkit.checkers.registry import checking_programs
from agentkit.terminal import printable

# A report can speak of a tool that its runs neither call nor list, or cite no runs at all.
AGDA_TOOLS = (
    *("check_file", "check_project", "get_diagnostics", "get_goal", "fill_hole", "type_of"),
    *("normalize", "resolve_name", "definition_of", "exports_of", "get_dependencies"),
    *("search_by_name", "search_by_type", "search_in_scope"),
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

    def tool(self, name: str) -> str | None:
        """The tool that a name stands for, with or without its client's prefix."""
        name = " ".join(name.lower().split())
        return self.tools.get(name) or self.tools.get(name.removesuffix("()").rpartition("__")[2])

    def including(self, tools: Iterable[str]) -> "Vocabulary":
        """With the tools that a header lists, which stand for the calls if none were logged."""
        listed = tuple(tools)
        known = {tool.lower(): tool for tool in listed} | self.tools
        return Vocabulary(known, self.called or listed, self.gate_commands)

    @property
    def file_checker(self) -> str | None:
        """The tool that "the twelve checks" most likely means."""
        return next((tool for tool in self.called if "check" in tool), None)


def vocabulary_of(
    called: Iterable[str], offered: Iterable[str] = (), gate_commands: Iterable[str] = ()
) -> Vocabulary:
    called = tuple(called)
    return Vocabulary(
        {spelling_of(tool).lower(): tool for tool in (*AGDA_TOOLS, *offered, *called)},
        called,
        frozenset(command.lower() for command in (*USUAL_GATES, *gate_commands)),
    )


def runs_the_gate(tool: str) -> bool:
    return _GATE_TOOL.search(tool) is not None


def spelling_of(tool: str) -> str:
    """The name as a code span can hold it. A client may call a tool by any string at all."""
    return " ".join(printable(tool).replace("`", "'").split()) or "?"
