"""The tools, and what an agent is told about them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from agentkit.process.task import Task
from agentkit.server.service import Service
from agentkit.server.tools import arguments
from agentkit.server.tools import check_file as checking
from agentkit.server.tools import check_project as gating
from agentkit.server.tools import fill_hole as filling
from agentkit.server.tools import queries as questions
from agentkit.server.tools.answers import Answer

_VERDICT = "A verdict, from a fresh batch Agda's exit code."
_KNOWLEDGE = "Knowledge from a kept interactive Agda, with no verdict."
_IN_SCOPE = "With a hole's `line`, its local variables are in scope too."


class Tool(NamedTuple):
    shape: type[arguments.Arguments]
    run: Callable[[Service, Task, Any], Answer]
    description: str
    read_only: bool = True
    """Whether it leaves the user's files alone. Agda's interface cache does not count."""


TOOLS = {
    "check_file": Tool(
        arguments.CheckFile,
        checking.check_file,
        f"{_VERDICT} Type-check one file. `success` means that Agda exited 0, so a hole or an "
        "unsolved meta is a failure. Returns diagnostics with the root cause first, holes, time "
        "and peak memory. It does not check the modules that import the file.",
    ),
    "get_diagnostics": Tool(
        arguments.GetDiagnostics,
        checking.get_diagnostics,
        f"{_VERDICT} The same check as `check_file`, with counts of `errors` and `warnings`.",
    ),
    "fill_hole": Tool(
        arguments.FillHole,
        filling.fill_hole,
        f"{_VERDICT} Try a term in a hole, on a copy of the file. `status` is `ok` if nothing but "
        "holes remains, `undetermined` if metas are also left for those holes to solve, and "
        "otherwise `type_error`, `timeout` or `crash`. Writes the file only with `apply`. Name "
        "the hole by `line` and `col`, unless it is the only one.",
        read_only=False,
    ),
    "check_project": Tool(
        arguments.CheckProject,
        gating.check_project,
        "A verdict, from the exit code of the project's gate, audited. Check the whole library, "
        "and return the ID of the `receipt` to cite. Only this shows that the work is done. "
        "It can take minutes.",
        read_only=False,
    ),
    "get_goal": Tool(
        arguments.GetGoal,
        questions.get_goal,
        f"{_KNOWLEDGE} A hole's type and context. Name the hole by `line` and `col`, unless it is "
        "the only one.",
    ),
    "type_of": Tool(
        arguments.TypeOf,
        questions.type_of,
        f"{_KNOWLEDGE} The type of an expression in a file's scope. {_IN_SCOPE}",
    ),
    "normalize": Tool(
        arguments.Normalize,
        questions.normalize,
        f"{_KNOWLEDGE} The normal form of an expression in a file's scope. {_IN_SCOPE}",
    ),
    "resolve_name": Tool(
        arguments.ResolveName,
        questions.resolve_name,
        f"{_KNOWLEDGE} All that a name can mean in a file, and how each meaning came into scope. "
        f"{_IN_SCOPE}",
    ),
    "definition_of": Tool(
        arguments.DefinitionOf,
        questions.definition_of,
        f"{_KNOWLEDGE} Where a name is defined, through re-exports, with its source. {_IN_SCOPE}",
    ),
    "exports_of": Tool(
        arguments.ExportsOf,
        questions.exports_of,
        f"{_KNOWLEDGE} The names that a module exports, with their types. The file must import "
        "or define the module.",
    ),
}


def instructions(folder: Path) -> str:
    return (
        "Agda for this project and all of its git worktrees. Verdicts come from check_file, "
        "get_diagnostics and fill_hole, which run a fresh batch Agda, and from check_project, "
        "which runs the gate and writes a receipt. get_goal, type_of, normalize, resolve_name, "
        "definition_of and exports_of answer quickly from a kept Agda and notice saved edits, "
        "but never show that a file checks. Tools name a file by `filePath`. A relative path "
        f"resolves against {folder}, so give an absolute one in any other worktree."
    )
