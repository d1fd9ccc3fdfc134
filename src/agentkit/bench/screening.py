"""Mining a suite that verifies: the seed's next lemmas take the places of those that do not."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from agentkit.bench.mining import Mined, MiningOptions, mine
from agentkit.bench.running import open_bench
from agentkit.bench.station import close_stations
from agentkit.bench.suite import (
    GOLD_FOLDER,
    INDEX_FILE,
    OBLIGATIONS_FOLDER,
    PROVENANCE_FILE,
    read_suite,
)
from agentkit.bench.verification import verify_all
from agentkit.bench.workers import Resources
from agentkit.errors import AgentkitError
from agentkit.process.task import Task
from agentkit.project.project import Project

# So many bad ones before any good one speak of the set-up, and not of the lemmas.
_MOST_FAULTS_IN_A_ROW = 10


def mine_verified(
    project: Project, folder: Path, options: MiningOptions, resources: Resources, task: Task
) -> Mined:
    faults: dict[str, str | None] = {}
    while True:
        mined = mine(project, folder, options, task)
        suite = read_suite(folder)
        fresh = [each for each in suite.problems if each.obligation.id not in faults]
        try:
            for each in verify_all(open_bench(project, suite, task), fresh, resources):
                faults[each.id] = each.fault
                task.activity = f"Checked {len(faults):,} obligations"
        finally:
            close_stations()
        if not any(faults[each.id] for each in mined.rows):
            return mined
        _empty(folder)
        _require_hope(list(faults.values()))
        options = replace(options, rejected=[each for each, fault in faults.items() if fault])


def _empty(folder: Path) -> None:
    for name in (INDEX_FILE, PROVENANCE_FILE):
        (folder / name).unlink()
    for name in (OBLIGATIONS_FOLDER, GOLD_FOLDER):
        shutil.rmtree(folder / name)


def _require_hope(faults: Sequence[str | None]) -> None:
    if all(faults) and len(faults) >= _MOST_FAULTS_IN_A_ROW:
        cause = f"none of the first {len(faults)} obligations verifies. {faults[0]}".rstrip(".")
        raise AgentkitError(cause, "See that the library's gate passes.")
