"""The tools that ask the library's index. `search` and `corpus_search` answer them."""

from collections.abc import Callable
from importlib import import_module
from typing import Annotated, Any

from msgspec import Struct

from agentkit.process.task import Task
from agentkit.server.service import Service
from agentkit.server.tools.answers import Answer
from agentkit.server.tools.arguments import (
    Arguments,
    Col,
    Column,
    Count,
    FileArguments,
    HoleIndex,
    Line,
    PathText,
    Positioned,
    Positive,
    Reload,
    Text,
    check_position,
    said,
)
from agentkit.server.tools.tool import KNOWLEDGE, Tool

Name = Annotated[Text, said("Or an ending of it")]
Limit = Annotated[Count, said("Hits to list")]


class InWorktree(Arguments, frozen=True, kw_only=True):
    project_path: Annotated[PathText, said("In the worktree to ask")] = "."


class Search(InWorktree, frozen=True, kw_only=True):
    query: Annotated[str, said("Plain words")] = ""
    name: Annotated[str, said("Part of a name")] = ""
    type: Annotated[str, said("A pattern")] = ""
    file_path: Annotated[PathText | None, said("Keep what it may import")] = None
    line: Line = None
    column: Column = None
    col: Col = None
    hole_index: HoleIndex = None
    limit: Annotated[Positive, said("Hits to list")] = 10

    def __post_init__(self) -> None:
        check_position(self.line, self.column, self.col)


class Lookup(InWorktree, frozen=True, kw_only=True):
    name: Name


class Outline(FileArguments, frozen=True, kw_only=True):
    pass


class Place(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    file_path: Annotated[PathText, said("Source")]
    line: Line = None
    column: Column = None
    col: Col = None

    def __post_init__(self) -> None:
        check_position(self.line, self.column, self.col)


class SearchByName(Arguments, frozen=True, kw_only=True):
    pattern: Annotated[Text, said("Part of a name, in any case")]
    limit: Limit = 20
    in_scope_at: Annotated[Place | None, said("Keep what can be named there")] = None


class SearchByType(Arguments, frozen=True, kw_only=True):
    pattern: Annotated[Text | None, said("Part of a type")] = None
    patterns: Annotated[tuple[Text, ...], said("All must match")] = ()
    limit: Limit = 20
    qualified: Annotated[bool, said("Match and show full names")] = False


class GetDependencies(Arguments, frozen=True, kw_only=True):
    name: Name
    expand: Annotated[bool, said("Add their types")] = False


class Wanted(Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, said("Part of a name")] = ""
    tokens: Annotated[tuple[Text, ...], said("Its type or name has one")] = ()


class Unwanted(Struct, frozen=True, forbid_unknown_fields=True):
    names: Annotated[tuple[str, ...], said("Full or short")] = ()
    statement: Annotated[str, said("A type")] = ""


class SearchInScope(Positioned, frozen=True, kw_only=True):
    query: Annotated[Wanted | None, said("What to find")] = None
    limit: Limit = 8
    max_probes: Annotated[Count | None, said("Most to ask Agda about; else 4 × limit")] = None
    exclude: Annotated[Unwanted | None, said("What to leave out")] = None
    reload: Reload = False


def _answered_by(name: str) -> Callable[[Service, Task, Any], Answer]:
    """Loaded at the first call, since searching needs numpy and a server should start quickly."""
    module, function = name.split(".")

    def run(service: Service, task: Task, request: Any) -> Answer:
        answers = import_module(f"{__package__}.{module}")
        answer: Answer = getattr(answers, function)(service, task, request)
        return answer

    return run


TOOLS = {
    "search": Tool(
        Search,
        _answered_by("search.search"),
        f"{KNOWLEDGE} Find declarations in the project and all its libraries, imported or not. "
        "Use it before grep. `type` looks like `_ + _ ≡ _ + _`, `?a ≤ ?b → ?a < suc ?b` or "
        "`map, _++_`; a leading `⊢` matches only conclusions. With a hole, it ranks lemmas for "
        "the goal, and Agda says whether each `fits`, with the `term` and `import` line. "
        "`complete` is false while modules are not indexed.",
    ),
    "lookup": Tool(
        Lookup,
        _answered_by("search.lookup"),
        f"{KNOWLEDGE} One declaration's source, type, uses, users and assumptions.",
    ),
    "outline": Tool(
        Outline,
        _answered_by("search.outline"),
        f"{KNOWLEDGE} A file's imports, module parameters and declarations, with lines.",
    ),
    "search_by_name": Tool(
        SearchByName,
        _answered_by("corpus_search.search_by_name"),
        f"{KNOWLEDGE} Declarations whose full name holds the text.",
    ),
    "search_by_type": Tool(
        SearchByType,
        _answered_by("corpus_search.search_by_type"),
        f"{KNOWLEDGE} Declarations whose type holds the text. `search` matches by structure.",
    ),
    "get_dependencies": Tool(
        GetDependencies,
        _answered_by("corpus_search.get_dependencies"),
        f"{KNOWLEDGE} What a declaration's type and proof name.",
    ),
    "search_in_scope": Tool(
        SearchInScope,
        _answered_by("corpus_search.search_in_scope"),
        f"{KNOWLEDGE} Functions that the file can name with no new import, each typed by Agda. "
        "With no `query`, for the hole's goal.",
    ),
}
