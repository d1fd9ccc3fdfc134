"""Which untracked files a run read, and so which sources its receipt covers."""

import re
from collections.abc import Iterable
from pathlib import Path

from msgspec import structs

from agentkit.gate.audit.coverage import CheckedFiles
from agentkit.gate.audit.steering import recipe_texts
from agentkit.gate.run.execute import Execution
from agentkit.project.checkout import SETTINGS_FILE
from agentkit.project.editors import is_editors_file
from agentkit.project.trees import LINK_MODE, TreeEntry
from agentkit.runs.receipt import Receipt
from agentkit.sources.digest import sources_digest
from agentkit.sources.opens import OpenedFiles
from agentkit.sources.snapshot import hashed_entries
from agentkit.toolchain.script import builds_with_nix

MAX_NAMED = 50


def untracked_reads(execution: Execution, files: CheckedFiles) -> dict[str, bool]:
    """For each untracked source, whether the run read it, or may have."""
    job, opened = execution.job, execution.opened
    untracked = job.place.before.untracked
    # A remote copy has no `.git`, so there a flake sees every file.
    if builds_with_nix(job.gate.command) and not job.remote:
        read = set[str]()  # Whoever opened one, it was not the build.
    elif opened is None:
        read = set(untracked)
    else:
        read = {*opened.read, *files.checked, *_used_unopened(execution, files, opened)}
    reads = {path: path in read or path == SETTINGS_FILE for path in untracked}
    if opened and not builds_with_nix(job.gate.command) and (tree := job.place.before.tree):
        backups = (opened.read_by_command - opened.written) & tree.untracked
        reads |= dict.fromkeys(filter(is_editors_file, backups), True)
    return reads


def with_sources_read(receipt: Receipt, execution: Execution, reads: dict[str, bool]) -> Receipt:
    """A receipt of the working tree, bound to the tracked sources and the others that it read."""
    job, opened = execution.job, execution.opened
    present = job.place.before.files
    read = sorted(path for path, was_read in reads.items() if was_read)
    unread = reads.keys() - read
    backups = hashed_entries(job.place.checkout, set(read) - present.keys())
    needed = {path: present[path] for path in present.keys() - unread} | backups
    covered = [needed]
    # The run is as good for a commit that adds the unread files, unless git chose what it saw.
    is_as_good = opened and not (opened.read_index or builds_with_nix(job.gate.command))
    if is_as_good or receipt.verdict != "green":
        proofs = {path: present[path] for path in filter(job.roles.is_proof, unread)}
        covered += [needed | proofs, needed | present]
    # A large file is known by its stamp, and a commit knows it by its contents.
    large = hashed_entries(job.place.checkout, job.place.before.unhashed.intersection(read))
    sources, *others = _digests([*covered, *(each | large for each in covered if large)])
    return structs.replace(
        receipt, sources=sources, also_covers=tuple(others), untracked=tuple(read[:MAX_NAMED])
    )


def _digests(listings: Iterable[dict[str, TreeEntry]]) -> list[str]:
    return list(dict.fromkeys(map(sources_digest, listings)))


def _used_unopened(execution: Execution, files: CheckedFiles, opened: OpenedFiles) -> list[str]:
    """A build can depend on a file that it only looks at, as make does on a prerequisite."""
    job, read = execution.job, opened.read
    present = job.place.before.files
    if not (unopened := job.place.before.untracked - read - opened.written):
        return []
    named = _words(recipe_texts(execution), r"[\w.+-]+")
    imported: set[str] = set()
    # A checker that works unseen on git's own files, as in a flake, has no untracked one.
    is_on_a_copy = opened.read_index and not files.coverage
    if any(map(job.roles.is_proof, unopened)) and not is_on_a_copy:
        # What a build skips as up to date may import them.
        skipped = filter(job.roles.is_proof, present.keys() - unopened - {*read, *files.checked})
        imported = _words((_text(job.root / path) for path in skipped), r"[^\s.;(){}]+")
    return [
        path
        for path in unopened
        if present[path].mode == LINK_MODE  # Opening it shows as opening its target.
        or Path(path).name in named
        or (job.roles.is_proof(path) and Path(path).name.partition(".")[0] in imported)
    ]


def _words(texts: Iterable[str], pattern: str) -> set[str]:
    return {word for text in texts for word in re.findall(pattern, text)}


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
