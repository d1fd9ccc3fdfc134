"""Every tool. A new one is a module with `TOOLS`, and a line below."""

import difflib
from collections.abc import Collection, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from agentkit.drivers.errors import Refusal
from agentkit.server.tools.arguments import input_schema
from agentkit.server.tools.tool import Tool

_MODULES = (
    "check_file",
    "load_file",
    "try_terms",
    "split",
    "auto",
    "prove",
    "fill_hole",
    "check_project",
    "queries",
    "library",
    "review",
    "narya.sessions",
    "narya.holes",
    "narya.snippets",
    "narya.verdicts",
    "narya.index",
)

_INSTRUCTIONS = {
    "agda": "Agda for this project and all of its git worktrees. A verdict is the exit code of a "
    "fresh batch Agda, or of the gate, and only check_project's shows that the work is done. Tools "
    "marked `no verdict` answer quickly from a kept Agda and notice saved edits, but never "
    "show that a file checks. After an edit, call load_file, and work on its holes with "
    "prove, try_terms and split. Call check_file once it shows nothing. Find lemmas with "
    "search, not by reading files. Name a hole by `line`, "
    "with `col` where the line has several; a file's only hole needs neither. A question with "
    "a hole's `line` sees its local variables.",
    "narya": "Narya for this project and all of its git worktrees. Call narya_start on a file "
    "once. Work on its holes with narya_split, narya_try, narya_synth and narya_solve, make the "
    "edit that narya_solve returns, and call narya_sync after every edit. A session is quick, but "
    "gives no verdict: finish with narya_check_file, and read `clean`. Only check_project shows "
    "that the work is done. Find lemmas with narya_search, not by reading files. Each narya_ "
    "answer has `ok`, and a failure has `reason` and `error`.",
}

TOOLS: dict[str, Tool] = {
    name: tool
    for module in _MODULES
    for name, tool in import_module(f"{__package__}.{module}").TOOLS.items()
}


def offered_tools(checkers: Collection[str], exposed: Collection[str] = ()) -> dict[str, Tool]:
    """Those of a project's checkers. `exposed`, unless it is empty, narrows them."""
    tools = {name: tool for name, tool in TOOLS.items() if tool.checker in (None, *checkers)}
    for name in exposed:
        find_tool(name, tools)
    return {name: tool for name, tool in tools.items() if not exposed or name in exposed}


def find_tool(name: str, tools: Mapping[str, Tool]) -> Tool:
    if name not in tools:
        hint = "".join(f"Try `{each}`. " for each in difflib.get_close_matches(name, tools, 1))
        raise Refusal(f"unknown tool `{name[:80]}`", f"{hint}There are: {', '.join(tools)}.")
    return tools[name]


def describe_tool(name: str, tool: Tool) -> dict[str, Any]:
    """Its entry in `tools/list`."""
    hints = {"readOnlyHint": tool.read_only, "openWorldHint": False}
    return {
        "name": name,
        "description": tool.description,
        "inputSchema": input_schema(tool.shape),
        "annotations": hints if tool.read_only else {**hints, "destructiveHint": tool.rewrites},
    }


def instructions(folder: Path, checkers: Collection[str] = ("agda",)) -> str:
    texts = [text for checker, text in _INSTRUCTIONS.items() if checker in checkers]
    where = (
        f"A relative path resolves against {folder}, so give an absolute one in any other worktree."
    )
    return " ".join([*(texts or ["check_project runs this project's gate."]), where])
