"""The commit that a site is built from, and what the working tree adds to it."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from agentkit.files import nearest_folder
from agentkit.project.git import ask_git
from agentkit.site.building import Draft
from agentkit.site.record import content_paths


class SourceCommit(NamedTuple):
    root: Path | None
    """The repository that holds the reports; None where none does."""
    commit: str | None
    uncommitted: list[Path]
    """Reports, runs, ADRs and pages that are new, changed or deleted since."""

    def includes(self, commit: str) -> bool:
        question = ("merge-base", "--is-ancestor", commit, "HEAD")
        return self.root is not None and ask_git(self.root, *question) is not None


def source_commit(draft: Draft) -> SourceCommit:
    """The instruction and the skills do not count, as they may be installed for one user."""
    places = content_paths(draft.project)
    shown = [
        page.source
        for name, page in draft.pages.items()
        if page.source and page.source.exists() and not name.startswith("agents/")
    ]
    by_root: dict[Path | None, list[Path]] = defaultdict(list)
    for place in places:
        by_root[_root_of(place)] += [path for path in shown if path.is_relative_to(place)]
    changed = [
        path
        for root, paths in by_root.items()
        if root
        for path in _uncommitted(root, paths, places)
    ]
    root = _root_of(draft.project.reports_folder)
    commit = ask_git(root, "rev-parse", "--verify", "--quiet", "HEAD") if root else None
    return SourceCommit(root, commit, sorted(set(changed)))


def _root_of(place: Path) -> Path | None:
    root = ask_git(nearest_folder(place), "rev-parse", "--show-toplevel")
    return Path(root) if root else None


def _uncommitted(root: Path, shown: list[Path], places: list[Path]) -> Iterator[Path]:
    committed = _listed(root, "ls-tree", "-r", "HEAD")
    changed = _listed(root, "diff", "--no-renames", "HEAD")
    yield from (path for path in shown if path in changed or path not in committed)
    for path in changed:
        if not path.exists() and any(map(path.is_relative_to, places)):
            yield path


def _listed(root: Path, command: str, *arguments: str) -> set[Path]:
    names = ask_git(root, command, "--name-only", "-z", *arguments, "--") or ""
    return {root / name for name in names.split("\0") if name}
