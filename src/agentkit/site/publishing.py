"""Pushing the site to a Pages branch, without touching the worktree, the index or any branch."""

import os
import re
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import git

from agentkit.errors import AgentkitError
from agentkit.project.git import MISDIRECTING_VARIABLES, ask_git
from agentkit.project.project import Project
from agentkit.site.building import Watcher, draft_site, write_site
from agentkit.site.output import MANIFEST, files_under, parse_manifest
from agentkit.site.source_commit import SourceCommit, source_commit
from agentkit.terminal import short_path

_SUBJECT = "Publish the evidence site"
_SOURCE_LINE = re.compile(r"(?m)^Source: ([0-9a-f]+)$")
_AUTHORED_PAGE = re.compile(
    r"(?!reports/by/|\w+/index(?:~\d+)?\.html$)(?:reports|adrs|pages|runs)/.*"
)
_MAX_NAMED = 20


@dataclass(frozen=True)
class Publication:
    remote: str
    branch: str
    commit: str
    pushed: bool
    """False when the branch held this very site already."""
    source: str | None = None
    """The commit that the site was built from; None outside a repository."""


def publish_site(
    project: Project,
    remote: str | None,
    branch: str,
    watcher: Watcher | None = None,
    *,
    uncommitted: bool = False,
    replace: bool = False,
) -> Publication:
    """`uncommitted` publishes what no commit holds, and `replace` drops what this clone lacks."""
    remote = _checked_remote(project, remote)
    if ask_git(project.root, "check-ref-format", f"refs/heads/{branch}") is None:
        raise AgentkitError(f"`{branch}` cannot be a branch name", "Name another with --branch.")
    try:
        with tempfile.TemporaryDirectory(prefix="agentkit-") as scratch, _open(project) as clone:
            tip = _fetch_tip(clone, remote, branch)
            ours = _files_published(clone, tip, f"{remote}/{branch}") if tip else set()
            draft = draft_site(project, watcher)
            source = source_commit(draft)
            if source.uncommitted and not uncommitted:
                files = _listed(map(short_path, source.uncommitted))
                raise AgentkitError(
                    f"no commit holds these as they are:{files}",
                    "Commit them, or publish them as they are with --uncommitted.",
                )
            write_site(draft, site := Path(scratch, "site"), watcher)
            clone.git.update_environment(GIT_INDEX_FILE=f"{scratch}/index")
            tree = _write_tree(clone, site, tip, ours)
            if tip and clone.git.rev_parse(f"{tip}^{{tree}}") == tree:
                return Publication(remote, branch, tip, False, source.commit)
            if tip and not replace:
                _refuse_losses(clone, tip, tree, source)
            commit = clone.git.commit_tree(
                tree, *(["-p", tip] if tip else []), "-m", _message(source)
            )
            # Never forced: if someone else pushed meanwhile, git refuses.
            clone.git.push("--no-follow-tags", remote, f"{commit}:refs/heads/{branch}")
            return Publication(remote, branch, commit, True, source.commit)
    except git.GitCommandError as error:
        complaint = str(error.stderr).strip().removeprefix("stderr: ").strip("'\n")
        raise AgentkitError(
            f"git could not publish to {remote}: {complaint}",
            "Mend what git reports, then publish again.",
        ) from error


def _message(source: SourceCommit) -> str:
    rider = " and uncommitted files" if source.uncommitted else ""
    return f"{_SUBJECT}\n\nSource: {source.commit or 'no commit'}{rider}"


def _refuse_losses(repository: git.Repo, tip: str, tree: str, source: SourceCommit) -> None:
    """A clone that has the live site's source commit may drop or change pages: its history says
    why. Any other would undo someone's work."""
    # Others may have added commits since, such as one with a `CNAME`.
    last = repository.git.log("-1", "--format=%B", tip, "--", "*.html")
    live = _SOURCE_LINE.search(last)
    if live and source.includes(live[1]):
        return
    # With no source to go by, a page that differs may only have been laid out by another release.
    changes = repository.git.diff_tree("-r", "-z", "--name-status", tip, tree).split("\0")
    fates = {"D": "would go", "M": "would be replaced"} if live else {"D": "would go"}
    lost = [
        f"{name} {fate}"
        for letter, fate in fates.items()
        for status, name in zip(changes[::2], changes[1::2], strict=False)
        if status == letter and _AUTHORED_PAGE.fullmatch(name)
    ]
    if lost:
        built = f"from {live[1][:12]}, which this branch lacks" if live else "from other files"
        raise AgentkitError(
            f"the live site was built {built}:{_listed(lost)}",
            "Pull, and publish again. To put this clone's site in its place, add --replace.",
        )


def _listed(items: Iterable[str]) -> str:
    lines = list(items)
    if len(lines) > _MAX_NAMED:
        lines[_MAX_NAMED:] = [f"and {len(lines) - _MAX_NAMED} more"]
    return "".join(f"\n    {line}" for line in lines)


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
    for name in MISDIRECTING_VARIABLES:
        os.environ.pop(name, None)
    return git.Repo(project.root)


def _fetch_tip(repository: git.Repo, remote: str, branch: str) -> str | None:
    """By name only, since GitPython's own objects know no SHA-256."""
    reference = f"refs/heads/{branch}"
    listed = map(str.split, str(repository.git.ls_remote(remote, reference)).splitlines())
    tip = next((commit for commit, name in listed if name == reference), None)
    if tip is None:
        return None
    repository.git.fetch("--no-tags", "--no-write-fetch-head", "--refmap=", remote, reference)
    return str(tip)


def _files_published(repository: git.Repo, tip: str, place: str) -> set[str]:
    if not repository.git.ls_tree(tip, "--", MANIFEST):
        raise AgentkitError(
            f"{place} is a branch that agentkit did not make, and it stays as it is",
            "Publish to a new branch with --branch.",
        )
    text = repository.git.cat_file("blob", f"{tip}:{MANIFEST}")
    return parse_manifest(text, f"{place}:{MANIFEST}")


def _write_tree(repository: git.Repo, site: Path, tip: str | None, ours: set[str]) -> str:
    """The site, and whatever else the branch holds that agentkit did not put there: `CNAME`."""
    names = sorted(files_under(site))
    # Without filters, so that neither line-end settings nor LFS change a byte.
    paths = "".join(f"{site / name}\n" for name in names)
    blobs = _feed(repository, paths, "hash-object", "-w", "--no-filters", "--stdin-paths").split()
    before = repository.git.ls_tree("-r", "-z", tip).split("\0") if tip else []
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
