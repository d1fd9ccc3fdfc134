"""A plan in words, and as a diff."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from agentkit.install.diffs import unified_diff
from agentkit.install.draft import Change
from agentkit.install.notes import Note
from agentkit.install.plan import Plan

_HEADINGS = {"edited": "kept", "yours": "kept", "skipped": "skipped", "advice": "note"}


def action(change: Change) -> str:
    return "create" if change.before is None else "remove" if change.after is None else "edit"


def shown(plan: Plan, path: Path) -> str:
    root = plan.checkout.root
    return str(path.relative_to(root) if path.is_relative_to(root) and path != root else path)


def summary(plan: Plan) -> Iterator[str]:
    """One line for each file, but one for all the skills in a folder."""
    changes = sorted(plan.changes, key=lambda change: (change.path, action(change)))
    for (verb, place), group in groupby(
        changes, lambda each: (action(each), _place(plan, each.path))
    ):
        paths = [change.path for change in group]
        outside = " (outside the repository)" if paths[0] in plan.outside else ""
        if place == paths[0]:
            yield f"{verb:7} {shown(plan, place)}{outside}"
        else:
            names = dict.fromkeys(path.relative_to(place).parts[0] for path in paths)
            yield f"{verb:7} {shown(plan, place)}/{outside}: {', '.join(names)}"


def sentence(plan: Plan, note: Note) -> str:
    return f"{shown(plan, note.path)}: {note.message}" if note.path else note.message


def describe(plan: Plan, note: Note) -> str:
    remedy = f"\n{'':7} {note.remedy}" if note.remedy else ""
    edits = f"\n{note.diff.rstrip()}" if note.diff else ""
    return f"{_HEADINGS[note.kind]:7} {sentence(plan, note)}{remedy}{edits}"


def diff(plan: Plan, change: Change) -> str:
    return unified_diff(shown(plan, change.path).lstrip("/"), change.before, change.after)


def _place(plan: Plan, path: Path) -> Path:
    """The folder of skills that holds the file; or else the file."""
    folders = (each for each in path.parents[1:] if not plan.checkout.root.is_relative_to(each))
    return next((folder for folder in folders if folder.name == "skills"), path)
