"""Sharing redacted receipts through a git remote, under a ref that no branch has to merge.

The ref's tree has one file for each receipt, in the format of a cited run. A receipt never changes
and its ID is unique, so two pushes combine as a union, and cannot conflict.
"""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from agentkit.errors import AgentkitError
from agentkit.files import locked
from agentkit.project.checkout import Checkout
from agentkit.project.git import OWN_IDENTITY, GitError, ask_git, git
from agentkit.project.trees import commit_tree, joined
from agentkit.runs.cited import encode_cited
from agentkit.runs.committed import FoundRun, RunFile, read_runs, run_files, run_id_of
from agentkit.runs.receipt import Receipt
from agentkit.runs.redaction import Disclosure
from agentkit.runs.store import Store

SHARED_REF = "refs/agentkit/receipts"
FETCHED_REFS = "refs/agentkit/remotes"
PUSH_ATTEMPTS = 10


class Transfer(NamedTuple):
    receipts: list[str]
    """The IDs of those that were new to the receiver."""
    total: int
    """How many the remote now has."""


def fetch_receipts(checkout: Checkout, remote: str) -> Transfer:
    """They are read by `verify` and `runs show`. The commit hook never reuses one."""
    with _tracking_ref(checkout, remote) as ref:
        before = _ids_in(checkout.root, _commit_of(checkout.root, ref))
        after = _ids_in(checkout.root, _fetch(checkout.root, remote, ref))
    return Transfer(sorted(after - before), len(after))


def push_receipts(store: Store, remote: str, disclosure: Disclosure) -> Transfer:
    """Failures go too, since one may overrule a green receipt that went before."""
    root = store.checkout.root
    with _tracking_ref(store.checkout, remote) as ref:
        receipts = [each for each in store.runs(Receipt) if each.acceptance and each.is_judged]
        tip = _fetch(root, remote, ref)
        for _ in range(PUSH_ATTEMPTS):
            present = _ids_in(root, tip)
            if not (new := [each for each in receipts if each.id not in present]):
                return Transfer([], len(present))
            commit = _commit_with(root, tip, [each.redacted(disclosure) for each in new])
            try:
                git(root, "push", "--no-follow-tags", "--", remote, f"{commit}:{SHARED_REF}")
            except GitError:
                # Only another's push in the meantime is a reason to try again.
                before, tip = tip, _fetch(root, remote, ref)
                if tip == before:
                    raise
            else:
                git(root, "update-ref", ref, commit)
                return Transfer([each.id for each in new], len(present) + len(new))
    raise AgentkitError(f"others kept pushing receipts to {remote}", "Run the command again.")


def fetched_files(checkout: Checkout) -> list[RunFile]:
    if checkout.common_dir is None:
        return []
    root = checkout.root
    return [
        file
        for ref in git(root, "for-each-ref", "--format=%(refname)", FETCHED_REFS).splitlines()
        for file in run_files(commit_tree(root, ref).entries, "", f"fetched from {_remote_of(ref)}")
    ]


def fetched_receipts(checkout: Checkout, sources: Iterable[str] | None = None) -> list[Receipt]:
    """All, or at least those on these sources."""
    found = read_runs(checkout.root, fetched_files(checkout), sources)
    return [run for run, _ in found if isinstance(run, Receipt)]


def find_fetched(checkout: Checkout, run_id: str) -> FoundRun | None:
    files = (each for each in fetched_files(checkout) if run_id_of(each) == run_id)
    return next(read_runs(checkout.root, files), None)


@contextmanager
def _tracking_ref(checkout: Checkout, remote: str) -> Iterator[str]:
    """The local copy of that remote's ref, locked against other pushes and fetches."""
    if checkout.common_dir is None:
        raise AgentkitError(f"{checkout.root} is not in a git repository", "Run it inside one.")
    if remote not in (known := git(checkout.root, "remote").splitlines()):
        remedy = f"Name one of: {', '.join(known)}." if known else "Add one: `git remote add`."
        raise AgentkitError(f"there is no remote named `{remote}`", remedy)
    # Quoted, since one ref cannot be the folder of another, as `a` would be for `a/b`.
    ref = f"{FETCHED_REFS}/{quote(remote, safe='')}"
    with locked(Store(checkout).root / "sharing.lock"):
        # Only a git that was killed can have left this: every writer holds the lock above.
        (checkout.common_dir / f"{ref}.lock").unlink(missing_ok=True)
        yield ref


def _remote_of(ref: str) -> str:
    return unquote(ref.rpartition("/")[2])


def _fetch(root: Path, remote: str, ref: str) -> str | None:
    """The remote's commit, or None if it has no receipts."""
    if not git(root, "ls-remote", "--", remote, SHARED_REF):
        git(root, "update-ref", "-d", ref)
        return None
    quietly = ("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")
    git(root, "fetch", *quietly, "--refmap=", "--", remote, f"+{SHARED_REF}:{ref}")
    return _commit_of(root, ref)


def _commit_of(root: Path, ref: str) -> str | None:
    return ask_git(root, "rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")


def _ids_in(root: Path, commit: str | None) -> set[str]:
    entries = commit_tree(root, commit).entries if commit else {}
    return set(map(run_id_of, run_files(entries, "", "")))


def _commit_with(root: Path, parent: str | None, receipts: list[Receipt]) -> str:
    with tempfile.TemporaryDirectory(prefix="agentkit-") as scratch:
        paths = [Path(scratch, f"{each.id}.json") for each in receipts]
        for path, receipt in zip(paths, receipts, strict=True):
            path.write_bytes(encode_cited(receipt))
        listed = os.fsencode("".join(f"{path}\n" for path in paths))
        blobs = git(root, "hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listed)
    added = (f"100644 blob {b}\t{p.name}" for b, p in zip(blobs.split(), paths, strict=True))
    present = git(root, "ls-tree", "-z", "--full-tree", parent) if parent else ""
    tree = git(root, "mktree", "-z", stdin=os.fsencode(present) + joined(added))
    options = ("--no-gpg-sign", "-m", "Add receipts", *(("-p", parent) if parent else ()))
    return git(root, "commit-tree", *options, tree, env=OWN_IDENTITY)
