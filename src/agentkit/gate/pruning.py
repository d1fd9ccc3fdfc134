"""Removing old runs from the store, without turning any sources green or losing a branch's pass."""

import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agentkit.gate.commits import read_commits
from agentkit.gate.reuse.dependencies import DEPENDENCIES_FOLDER
from agentkit.project.git import ask_git, git
from agentkit.project.project import Project
from agentkit.runs.cited import CitedRuns
from agentkit.runs.location import FILES_FOLDER
from agentkit.runs.receipt import OUTSIDE_TREE, Receipt
from agentkit.runs.record import Record
from agentkit.runs.sharing import fetched_receipts
from agentkit.runs.store import Store
from agentkit.runs.verdict import last_stored, verdict_among
from agentkit.sources.snapshot import working_snapshot

DEFAULT_KEEP = 200


class Pruning(NamedTuple):
    removed: list[str]
    kept: dict[str, str]
    """Why each of the others stays, by its ID."""
    bytes_freed: int


def prune_runs(
    project: Project, store: Store, keep: int = DEFAULT_KEEP, dry_run: bool = False
) -> Pruning:
    """It touches only runs that it can read, and their files. A kill leaves a sound store."""
    cited = CitedRuns(project.reports_folder)
    heads = set(_sources_of_heads(project))
    elsewhere = [*cited.runs(Receipt), *fetched_receipts(project.checkout)]
    # Under the lock no run is cited, extended or given its verdict.
    with store.lock():
        newest, receipts = _read_store(store)
        in_reports = set(cited.ids())
        kept = dict.fromkeys(newest[:keep], "newest")
        kept |= {each: "cited" for each in newest if each in in_reports or store.is_cited(each)}
        kept |= {each.id: "running" for each in receipts if each.is_running}
        for receipt in _deciding(receipts, heads):
            kept.setdefault(receipt.id, "head of a branch")
        staying = [*elsewhere, *(each for each in receipts if each.id in kept)]
        for receipt in _overruling(receipts, staying):
            kept.setdefault(receipt.id, "overrules a green")
        # Green ones go first, so that none outlives the failure that overruled it.
        failures = {each.id for each in receipts if not _is_green(each)}
        removed = sorted(set(newest) - kept.keys(), key=lambda each: (each in failures, each))
        files = [path for each in removed for path in _files_of(store, each)]
        files += _unused_lists(store, [each for each in receipts if each.id in kept])
        freed = sum(_remove(path, dry_run) for path in files)
    return Pruning(removed, kept, freed)


def _read_store(store: Store) -> tuple[list[str], list[Receipt]]:
    """Every run's ID from the newest, and the receipts. Other runs are too large to hold."""
    starts, receipts = {}, []
    for run in store.runs(Record):
        starts[run.id] = run.started
        if isinstance(run, Receipt):
            receipts.append(run)
    return sorted(starts, key=starts.__getitem__, reverse=True), receipts


def _sources_of_heads(project: Project) -> Iterator[str]:
    """Of every branch and every worktree's HEAD, for each gate; and of the working files."""
    if not (working := working_snapshot(project)):
        return
    yield working.sources
    branches = git(project.root, "rev-parse", "--branches", "--remotes").split()
    worktrees = project.checkout.worktrees()
    detached = (ask_git(each, "rev-parse", "--verify", "--quiet", "HEAD") for each in worktrees)
    if heads := {*branches, *filter(None, detached)}:
        for commit in read_commits(project, *heads):
            yield from map(commit.sources, (None, *commit.setup.covers))


def _deciding(receipts: list[Receipt], heads: set[str]) -> Iterator[Receipt]:
    """For each gate, the receipt that decides here. Under other variables, the last stored."""
    groups = defaultdict(list)
    for receipt in (each for each in receipts if each.acceptance):
        for sources in heads.intersection(receipt.covered_sources):
            groups[sources, receipt.gate, tuple(receipt.variables)].append(receipt)
    for group in groups.values():
        yield from filter(None, [verdict_among(group).receipt or last_stored(group)])


def _overruling(receipts: list[Receipt], staying: Iterable[Receipt]) -> Iterator[Receipt]:
    """Failures that no green receipt which stays, here or elsewhere, is known to come after."""
    greens = defaultdict(list)
    for green in filter(_is_green, staying):
        for sources in green.covered_sources:
            greens[sources].append(green)
    for each in receipts:
        if each.acceptance and each.is_judged and not _is_green(each):
            rivals = (green for sources in each.covered_sources for green in greens[sources])
            if any(each.id not in (green.stored_after or ()) for green in rivals):
                yield each


def _is_green(receipt: Receipt) -> bool:
    return receipt.verdict == "green" and OUTSIDE_TREE not in receipt.finding_counts


def _files_of(store: Store, run_id: str) -> Iterator[Path]:
    """The JSON last, since nothing would remove the others once it has gone."""
    for folder in store.folders(FILES_FOLDER):
        # In this order a folder comes after all that it holds.
        yield from sorted((folder / run_id).rglob("*"), reverse=True)
        yield folder / run_id
    for name, suffix in (("logs", ".log"), ("runs", ".json")):
        yield from (folder / f"{run_id}{suffix}" for folder in store.folders(name))


def _unused_lists(store: Store, kept: list[Receipt]) -> list[Path]:
    """Of what runs read. A running gate may have written one that no receipt names yet."""
    if any(each.is_running for each in kept):
        return []
    used = {each.reads for each in kept}
    folders = store.folders(DEPENDENCIES_FOLDER)
    return [path for each in folders for path in each.glob("*.json") if path.stem not in used]


def _remove(path: Path, dry_run: bool) -> int:
    with suppress(FileNotFoundError):
        status = path.lstat()
        is_folder = stat.S_ISDIR(status.st_mode)
        if not dry_run:
            (path.rmdir if is_folder else path.unlink)()
        return 0 if is_folder else status.st_size
    return 0
