"""Pushing the site to a Pages branch, without touching the worktree, the index or any branch."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import git

from agentkit.errors import AgentkitError
from agentkit.project.git import REPOSITORY_VARIABLES, ask_git
from agentkit.project.project import Project
from agentkit.site.building import Watcher, build_site
from agentkit.site.output import MANIFEST, files_under, parse_manifest

_MESSAGE = "Publish the evidence site"


@dataclass(frozen=True)
class Publication:
    remote: str
    branch: str
    commit: str
    pushed: bool
    """False when the branch held this very site already."""


def publish_site(
    project: Project, remote: str | None, branch: str, watcher: Watcher | None = None
) -> Publication:
    remote = _checked_remote(project, remote)
    if ask_git(project.root, "check-ref-format", f"refs/heads/{branch}") is None:
        raise AgentkitError(f"`{branch}` cannot be a branch name", "Name another with --branch.")
    try:
        with tempfile.TemporaryDirectory(prefix="agentkit-") as scratch, _open(project) as clone:
            clone.git.update_environment(GIT_INDEX_FILE=f"{scratch}/index")
            tip = _fetch_tip(clone, remote, branch)
            ours = _files_published(tip, remote, branch) if tip else set()
            site = build_site(project, Path(scratch, "site"), watcher)
            tree = _write_tree(clone, site, tip, ours)
            if tip and tip.tree.hexsha == tree:
                return Publication(remote, branch, tip.hexsha, pushed=False)
            parent = ["-p", tip.hexsha] if tip else []
            commit = clone.git.commit_tree(tree, *parent, "-m", _MESSAGE)
            # Never forced: if someone else pushed meanwhile, git refuses.
            clone.git.push("--no-follow-tags", remote, f"{commit}:refs/heads/{branch}")
            return Publication(remote, branch, commit, pushed=True)
    except git.GitCommandError as error:
        complaint = str(error.stderr).strip().removeprefix("stderr: ").strip("'\n")
        raise AgentkitError(
            f"git could not publish to {remote}: {complaint}",
            "Mend what git reports, then publish again.",
        ) from error


def _checked_remote(project: Project, remote: str | None) -> str:
    if project.checkout.common_dir is None:
        raise AgentkitError(
            f"{project.root} is not a git repository",
            "Use `agentkit site build --out DIR`, and upload that folder.",
        )
    if remote is None and project.home != project.root:
        raise AgentkitError(
            "this install is private, so `origin` may be shared with people who do not use it",
            "Name the remote to publish to with --remote.",
        )
    known = (ask_git(project.root, "remote") or "").split()
    if (remote := remote or "origin") not in known:
        listed = f"Name one of {', '.join(known)} with --remote." if known else ""
        raise AgentkitError(
            f"there is no remote `{remote}`", listed or "Add one with `git remote add`."
        )
    return remote


def _open(project: Project) -> git.Repo:
    # GitPython hands git this process's whole environment, which misdirects it inside a hook.
    for name in REPOSITORY_VARIABLES:
        os.environ.pop(name, None)
    return git.Repo(project.root)


def _fetch_tip(repository: git.Repo, remote: str, branch: str) -> git.Commit | None:
    reference = f"refs/heads/{branch}"
    listed = map(str.split, str(repository.git.ls_remote(remote, reference)).splitlines())
    tip = next((commit for commit, name in listed if name == reference), None)
    if tip is None:
        return None
    repository.git.fetch("--no-tags", "--no-write-fetch-head", "--refmap=", remote, reference)
    return repository.commit(tip)


def _files_published(tip: git.Commit, remote: str, branch: str) -> set[str]:
    manifest = next((blob for blob in tip.tree.blobs if blob.name == MANIFEST), None)
    if manifest is None:
        raise AgentkitError(
            f"{remote} has a branch {branch} that agentkit did not make, and it stays as it is",
            "Publish to a new branch with --branch.",
        )
    text = manifest.data_stream.read().decode(errors="replace")
    return parse_manifest(text, f"{remote}/{branch}:{MANIFEST}")


def _write_tree(repository: git.Repo, site: Path, tip: git.Commit | None, ours: set[str]) -> str:
    """The site, and whatever else the branch holds that agentkit did not put there: `CNAME`."""
    names = sorted(files_under(site))
    # Without filters, so that neither line-end settings nor LFS change a byte.
    paths = "".join(f"{site / name}\n" for name in names)
    blobs = _feed(repository, paths, "hash-object", "-w", "--no-filters", "--stdin-paths").split()
    before = repository.git.ls_tree("-r", "-z", tip.hexsha).split("\0") if tip else []
    kept = [entry for entry in before if entry and entry.partition("\t")[2] not in ours]
    built = [f"100644 blob {blob}\t{name}" for blob, name in zip(blobs, names, strict=True)]
    entries = "".join(f"{entry}\0" for entry in [*kept, *built])
    _feed(repository, entries, "update-index", "-z", "--index-info")
    return str(repository.git.write_tree())


def _feed(repository: git.Repo, text: str, command: str, *arguments: str) -> str:
    with tempfile.TemporaryFile() as stdin:
        stdin.write(os.fsencode(text))
        stdin.seek(0)
        return str(getattr(repository.git, command.replace("-", "_"))(*arguments, istream=stdin))
