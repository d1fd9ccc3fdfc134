"""In which worktrees a session worked, by the hooks' notes and the tool calls in its transcript."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from agentkit.project.worktrees import owning_root
from agentkit.runs.sessions import Session, Start, sessions_in
from agentkit.runs.store import Store

Presence = Literal["seen", "possible"]

_EDITING_TOOL = re.compile(r"(?i)edit|write|patch|replace|fill_hole")
# Where Claude Code, Codex and Gemini CLI put the arguments of a call.
_ARGUMENT_KEYS = ("input", "arguments", "args")
_HOME = re.compile(r"\$(?:HOME\b|\{HOME\})")
_ABSOLUTE_PATH = re.compile(r"(?<![\w./~-])~?/[^\s\"';|&()]+")
_MAY_HOLD_A_CALL = re.compile(rb'"(?:%s)"' % "|".join(_ARGUMENT_KEYS).encode())


class _ToolCall(NamedTuple):
    is_edit: bool
    arguments: str


def worktrees_of(
    store: Store, notes: list[Session], starts: dict[str, Start], transcript: str | None
) -> dict[Path, Presence]:
    """The store's checkout is where the session is now.

    A worktree in which another session was seen is that one's, unless this one started there or
    edited a file there. Without a transcript, any other that it knew of may be this one's.
    """
    roots = store.checkout.worktrees()
    found: dict[Path, Presence] = {Path(note.worktree): "seen" for note in notes}
    if not (others := [root for root in roots if root not in found]):
        return dict.fromkeys(roots, "seen")
    calls = list(_tool_calls(Path(transcript))) if transcript else []
    spellings = _spellings(roots, [*found, store.checkout.root])
    named = _named(spellings, roots, (call.arguments for call in calls))
    edited = _named(spellings, roots, (call.arguments for call in calls if call.is_edit))
    for root in others:
        start = starts.get(str(root))
        visits = {note.visit for note in sessions_in(store, root)}
        is_anothers = visits.difference(start.departed if start else ())
        if root in edited or (not is_anothers and root in (store.checkout.root, *named)):
            found[root] = "seen"
        elif start and not (is_anothers or calls):
            found[root] = "possible"
    return {root: found[root] for root in roots if root in found}


def _spellings(roots: list[Path], origins: list[Path]) -> dict[str, Path]:
    """The ways in which a command can lead to each worktree."""
    spellings = {str(root): root for root in roots}
    for root in roots:
        spellings |= {os.path.relpath(root, each): root for each in origins if each != root}
        if root.is_relative_to(Path.home()):
            spellings[f"~/{root.relative_to(Path.home())}"] = root
    return spellings


def _named(spellings: dict[str, Path], roots: list[Path], texts: Iterator[str]) -> set[Path]:
    # The longest first, since one worktree may lie inside another.
    choices = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    path = re.compile(rf"(?<![\w./-])(?:\./)?({choices})(?![\w.-])([^\s\"']*)")
    text = _HOME.sub("~", "\n".join(set(texts))).replace("\\ ", " ")
    found = set(path.findall(text))
    whole = {os.path.normpath(f"{spellings[start]}/{rest}") for start, rest in found}
    # git knows a worktree by its real path, and a session may reach it through a link.
    for word in set(_ABSOLUTE_PATH.findall(text)):
        with suppress(ValueError, OSError, RuntimeError):
            if (given := Path(word).expanduser()) != (real := given.resolve()):
                whole.add(str(real))
    return set(filter(None, (owning_root(roots, each) for each in whole)))


def _tool_calls(transcript: Path) -> Iterator[_ToolCall]:
    """With those of its subagents, which Claude Code keeps in a folder of the same name."""
    for path in (transcript, *(transcript.parent / transcript.stem).glob("**/*.jsonl")):
        if path.is_file():
            with suppress(OSError), path.open("rb") as lines:
                for line in filter(_MAY_HOLD_A_CALL.search, lines):
                    with suppress(ValueError, RecursionError):
                        yield from _calls_in(json.loads(line))


def _calls_in(value: Any) -> Iterator[_ToolCall]:
    if isinstance(value, dict):
        key = next((key for key in _ARGUMENT_KEYS if key in value), None)
        if key and isinstance(name := value.get("name"), str):
            text = _text(value[key])
            # Codex may wrap a patch in a call of its tool for scripts.
            yield _ToolCall(bool(_EDITING_TOOL.search(name)) or "*** Begin Patch" in text, text)
            return
        value = list(value.values())
    for each in value if isinstance(value, list) else ():
        yield from _calls_in(each)


def _text(arguments: Any) -> str:
    """Of an edit, only the file: what it writes there may mention any path."""
    if isinstance(arguments, dict):
        paths = [value for key, value in arguments.items() if key.lower().endswith("path")]
        return "\n".join(map(str, paths or arguments.values()))
    return str(arguments)
