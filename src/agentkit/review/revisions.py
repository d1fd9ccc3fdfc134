"""Which two states a review compares."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from agentkit.errors import AgentkitError
from agentkit.project.checkout import Checkout
from agentkit.project.git import ask_git

_NAMED_TRUNKS = ("origin/main", "origin/master", "main", "master")
_TRUNKS = ("origin/HEAD", *_NAMED_TRUNKS)
_UPSTREAM = "@{upstream}"


class Revisions(NamedTuple):
    base: str
    head: str | None
    """None for the working tree."""


def resolve_revisions(checkout: Checkout, written: str | None) -> Revisions:
    """From `BASE` or `BASE..HEAD`. What the base gained after the two parted is left out."""
    root = checkout.root
    if checkout.common_dir is None:
        raise AgentkitError(f"{root} is not in a git repository", "A review compares commits.")
    if written is None:
        return Revisions(_branch_point(root), None)
    base_name, dots, head_name = written.replace("...", "..").partition("..")
    base = _commit(root, base_name or "HEAD")
    head = _commit(root, head_name or "HEAD")
    parting = ask_git(root, "merge-base", base, head)
    # From a later commit back to an earlier one, there would else be nothing to see.
    return Revisions(parting if parting and parting != head else base, head if dots else None)


def doubt_about_base(root: Path) -> str | None:
    """For a review that named none. Of an origin on another machine, nothing says if it is bare."""
    branch = _branch(root)
    is_own_base = _branch(root, "refs/remotes/origin/HEAD") == f"origin/{branch}"
    if branch in _TRUNKS or not is_own_base or "origin/HEAD" not in _trunks(root):
        return None
    if not (named := _named_trunks(root)):
        return None
    return (
        f"`origin/HEAD` names this very branch, so what is pushed to `{branch}` was not reviewed. "
        f"If it is not the trunk, run `agentkit review {named[0]}`."
    )


def _branch_point(root: Path) -> str:
    """The latest commit that HEAD shares with the trunk."""
    head = _commit(root, "HEAD")
    branch = _branch(root)
    trunks = [_UPSTREAM] if branch in _TRUNKS else [*_trunks(root), _UPSTREAM]
    points = [point for name in trunks if (point := ask_git(root, "merge-base", name, head))]
    if len(points) > 1 and ask_git(root, "rev-parse", _UPSTREAM):
        points.pop()  # A pushed branch is its own upstream.
    if points:
        return (ask_git(root, "merge-base", "--independent", *points) or points[0]).split()[0]
    if (
        branch in _TRUNKS
        or len((ask_git(root, "for-each-ref", "refs/heads") or "").splitlines()) == 1
    ):
        return head
    raise AgentkitError(
        "there is no main or master from which this branch began",
        "Name the base, as in `agentkit review trunk`. A shallow clone has to be deepened.",
    )


def _trunks(root: Path) -> Sequence[str]:
    """Cloned from a working copy, `origin/HEAD` is only the branch that its owner was on."""
    named = _named_trunks(root)
    url = ask_git(root, "remote", "get-url", "origin")
    origin = root / url.removeprefix("file://") if url else None
    is_working_copy = origin and (origin.name == ".git" or (origin / ".git").exists())
    return named if named and is_working_copy else _TRUNKS


def _named_trunks(root: Path) -> list[str]:
    return [each for each in _NAMED_TRUNKS if ask_git(root, "rev-parse", "--verify", "-q", each)]


def _branch(root: Path, head: str = "HEAD") -> str | None:
    return ask_git(root, "symbolic-ref", "--quiet", "--short", head)


def _commit(root: Path, name: str) -> str:
    found = ask_git(
        root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"
    )
    if not found:
        raise AgentkitError(
            f"`{name}` names no commit",
            "Give a revision such as main, or a range such as main..topic. Commit once first.",
        )
    return found
