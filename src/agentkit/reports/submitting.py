"""Committing a report and its runs on a branch of their own.

The commit is built in a private index, so the user's index, files and branch stay as they are.
"""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agentkit.errors import AgentkitError
from agentkit.project.checkout import find_checkout
from agentkit.project.git import GitError, ask_git, git
from agentkit.reports.document import Report
from agentkit.runs.cited import CitedRuns

BRANCH_PREFIX = "report/"


@dataclass(frozen=True, kw_only=True)
class Submission:
    branch: str
    commit: str
    base: str | None
    """What the commit was made on. None in a repository with no commits."""
    files: tuple[str, ...]
    created: bool
    """False if the branch held these files already."""
    pushed: bool


def submit_report(report: Report, remote: str = "origin", push: bool = False) -> Submission:
    """The report must have passed its check."""
    folder = report.path.parent.resolve()
    record = find_checkout(folder)
    if record.common_dir is None:
        raise AgentkitError(
            f"{folder} is not in a git repository", "Keep the reports in one, or run `git init`."
        )
    root, branch = record.root, BRANCH_PREFIX + report.path.stem
    reference = f"refs/heads/{branch}"
    _require_usable(root, reference, remote if push else None)
    paths = [folder / report.path.name, *map(CitedRuns(folder).path, report.cited)]
    files = tuple(str(path.relative_to(root)) for path in paths)
    tip = _commit_of(root, reference)
    base = reference if tip else _base(root, remote)
    parent = _commit_of(root, base) if base else None
    tree = _tree_with(root, parent, files)
    is_new = parent is None or tree != git(root, "rev-parse", f"{parent}^{{tree}}")
    if not is_new and not tip:
        raise AgentkitError(
            f"{_short(base)} holds this report and its runs already", "There is nothing to submit."
        )
    commit = _commit(root, tree, parent, report, files[0]) if is_new else str(tip)
    # With the old value, git refuses if another process has moved the branch meanwhile.
    git(root, "update-ref", "-m", "agentkit report submit", reference, commit, tip or "")
    if push:
        _push(root, remote, reference)
    return Submission(
        branch=branch, commit=commit, base=_short(base), files=files, created=is_new, pushed=push
    )


def _require_usable(root: Path, reference: str, remote: str | None) -> None:
    if ask_git(root, "check-ref-format", reference) is None:
        raise AgentkitError(
            f"`{_short(reference)}` cannot be a branch",
            "Rename the report to YYYY-MM-DD-slug.md, with letters, digits and hyphens.",
        )
    if f"branch {reference}" in git(root, "worktree", "list", "--porcelain", "-z").split("\0"):
        raise AgentkitError(
            f"{_short(reference)} is checked out, so moving it would disturb that worktree",
            "Commit the report there with git, or switch to another branch.",
        )
    if remote and remote not in git(root, "remote").split("\n"):
        raise AgentkitError(
            f"there is no remote named `{remote}`", "Name one with --remote, or leave out --push."
        )


def _base(root: Path, remote: str) -> str | None:
    """The main line, as published if possible: a push must not take the user's own work along."""
    published = (f"refs/remotes/{remote}/{name}" for name in ("HEAD", "main", "master"))
    candidates = (*published, "refs/heads/main", "refs/heads/master", "HEAD")
    found = next((name for name in candidates if _commit_of(root, name)), None)
    return found and (ask_git(root, "symbolic-ref", "--quiet", found) or found)


def _commit_of(root: Path, name: str) -> str | None:
    return ask_git(root, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")


def _short(reference: str | None) -> str | None:
    return reference and reference.removeprefix("refs/heads/").removeprefix("refs/remotes/")


def _tree_with(root: Path, parent: str | None, files: Sequence[str]) -> str:
    with tempfile.TemporaryDirectory(prefix="agentkit-") as scratch:
        private = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        git(root, "read-tree", parent or "--empty", env=private)
        for name in files:
            # By content, so that a link is committed as the file that was checked.
            blob = git(root, "hash-object", "-w", "--", name)
            git(root, "update-index", "--add", "--cacheinfo", "100644", blob, name, env=private)
        return git(root, "write-tree", env=private)


def _commit(root: Path, tree: str, parent: str | None, report: Report, name: str) -> str:
    is_update = parent and ask_git(root, "rev-parse", "--verify", "--quiet", f"{parent}:{name}")
    subject = f"{'Update' if is_update else 'Add'} the field report {report.path.stem}"
    options = ["-p", parent] if parent else []
    # Unlike `git commit`, `commit-tree` does not read this setting.
    if ask_git(root, "config", "--type=bool", "commit.gpgSign") == "true":
        options.append("--gpg-sign")
    message = f"{subject}\n\n{' '.join(report.title.split())}\n"
    return git(root, "commit-tree", *options, tree, stdin=message.encode(errors="replace"))


def _push(root: Path, remote: str, reference: str) -> None:
    try:
        git(root, "push", "--no-follow-tags", "--", remote, f"{reference}:{reference}")
    except GitError as error:
        raise AgentkitError(
            f"the report is committed on {_short(reference)}, but {error.cause}",
            "Mend what git reports, then submit it again.",
        ) from error
