"""Committing some files on a branch of their own, for a pull request.

The commit is built in a private index, so the user's files and branch stay as they are.
"""

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from agentkit.errors import AgentkitError
from agentkit.project.checkout import find_checkout
from agentkit.project.git import GitError, ask_git, git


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
    staged: bool = False
    """Whether the user's own copies were staged, so that a pull can take the merged ones."""


@dataclass(frozen=True, kw_only=True)
class Proposal:
    root: Path
    branch: str
    files: Mapping[str, bytes | Path]
    """By their paths from the root. The first is the one that the others go with."""
    what: str
    """Follows "Add" or "Update" in the commit's subject."""
    description: str
    replaces: str | None = None
    """A folder whose other files go."""
    reports_folder: str | None = None
    """Where the files lie, if they are a report and its runs."""


Review = Callable[[Proposal, str | None, str], None]
"""Is shown the main line and the tree that the merge would give. It raises to stop the commit."""


def repository_of(folder: Path) -> Path:
    record = find_checkout(folder)
    if record.common_dir is None:
        raise AgentkitError(
            f"{folder} is not in a git repository", "Keep the reports in one, or run `git init`."
        )
    return record.root


def submit_files(
    proposal: Proposal, remote: str, push: bool, review: Review | None = None
) -> Submission:
    root, reference = proposal.root, f"refs/heads/{proposal.branch}"
    _require_usable(root, reference, remote if push else None)
    tip, main_line = _commit_of(root, reference), _main_line(root, remote)
    base = reference if tip else main_line
    parent = _commit_of(root, base) if base else None
    tree = _tree_with(proposal, parent)
    is_new = parent is None or tree != git(root, "rev-parse", f"{parent}^{{tree}}")
    if not is_new and not tip:
        raise AgentkitError(
            f"{_short(base)} holds {proposal.what} already", "There is nothing to submit."
        )
    if review:
        # The main line may have moved on since the branch began, and the merge lands there.
        review(proposal, main_line, _tree_with(proposal, main_line) if tip else tree)
    commit = _commit(proposal, tree, parent) if is_new else str(tip)
    # With the old value, git refuses if another process has moved the branch meanwhile.
    git(root, "update-ref", "-m", "agentkit submit", reference, commit, tip or "")
    if push:
        _push(proposal, remote, reference)
    staged = push and _stage_own_copies(proposal)
    return Submission(
        branch=proposal.branch,
        commit=commit,
        base=_short(base),
        files=tuple(proposal.files),
        created=is_new,
        pushed=push,
        staged=staged,
    )


def _require_usable(root: Path, reference: str, remote: str | None) -> None:
    if ask_git(root, "check-ref-format", reference) is None:
        raise AgentkitError(
            f"`{_short(reference)}` cannot be a branch",
            "Rename the file, with letters, digits and hyphens.",
        )
    if git(root, "for-each-ref", "--format=%(worktreepath)", reference):
        raise AgentkitError(
            f"{_short(reference)} is checked out, so moving it would disturb that worktree",
            "Commit the files there with git, or switch to another branch.",
        )
    if remote and remote not in git(root, "remote").split("\n"):
        raise AgentkitError(
            f"there is no remote named `{remote}`", "Name one with --remote, or leave out --push."
        )


def _main_line(root: Path, remote: str) -> str | None:
    """As published if possible: a push must not take the user's own work along."""
    published = (f"refs/remotes/{remote}/{name}" for name in ("HEAD", "main", "master"))
    candidates = (*published, "refs/heads/main", "refs/heads/master", "HEAD")
    found = next((name for name in candidates if _commit_of(root, name)), None)
    return found and (ask_git(root, "symbolic-ref", "--quiet", found) or found)


def _commit_of(root: Path, name: str) -> str | None:
    return ask_git(root, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")


def _short(reference: str | None) -> str | None:
    return reference and reference.removeprefix("refs/heads/").removeprefix("refs/remotes/")


def _tree_with(proposal: Proposal, parent: str | None) -> str:
    root = proposal.root
    with tempfile.TemporaryDirectory(prefix="agentkit-") as scratch:
        private = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        git(root, "read-tree", parent or "--empty", env=private)
        if proposal.replaces:
            removal = ("rm", "-rqf", "--cached", "--ignore-unmatch")
            git(root, *removal, "--", f":(literal){proposal.replaces}", env=private)
        for name, source in proposal.files.items():
            # By content, so that a link is committed as the file that was checked.
            content = source.read_bytes() if isinstance(source, Path) else source
            blob = git(root, "hash-object", "-w", "--stdin", f"--path={name}", stdin=content)
            git(root, "update-index", "--add", "--cacheinfo", "100644", blob, name, env=private)
        return git(root, "write-tree", env=private)


def _commit(proposal: Proposal, tree: str, parent: str | None) -> str:
    root, name = proposal.root, next(iter(proposal.files))
    is_update = parent and ask_git(root, "rev-parse", "--verify", "--quiet", f"{parent}:{name}")
    subject = f"{'Update' if is_update else 'Add'} {proposal.what}"
    options = ["-p", parent] if parent else []
    # Unlike `git commit`, `commit-tree` does not read this setting.
    if ask_git(root, "config", "--type=bool", "commit.gpgSign") == "true":
        options.append("--gpg-sign")
    message = f"{subject}\n\n{proposal.description}\n"
    return git(root, "commit-tree", *options, tree, stdin=message.encode(errors="replace"))


def _push(proposal: Proposal, remote: str, reference: str) -> None:
    try:
        git(proposal.root, "push", "--no-follow-tags", "--", remote, f"{reference}:{reference}")
    except GitError as error:
        raise AgentkitError(
            f"{proposal.what} is committed on {_short(reference)}, but {error.cause}",
            "Mend what git reports, then submit it again.",
        ) from error


def _stage_own_copies(proposal: Proposal) -> bool:
    """`git pull` refuses to replace an untracked file, even with the same bytes.

    It accepts a staged one, and keeps an edit that was made since.
    """
    own = [name for name, source in proposal.files.items() if source == proposal.root / name]
    if own:
        git(proposal.root, "update-index", "--add", "--", *own)
    return bool(own)
