"""What `bench run` adds to the checker's own time, and what a second job gains."""

import json
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.gate import Clone
from benchmarks.harness import Result, duration, isolated_environment, side_by_side
from benchmarks.index import checked_library

OBLIGATIONS = 20


def run(scratch: Path) -> Iterator[Result]:
    environment = isolated_environment(scratch)
    library = Clone(checked_library(scratch, environment), environment)
    library.run("agentkit", "gate")
    suite = scratch / "suite"
    library.run("agentkit", "bench", "mine", suite, f"--count={OBLIGATIONS}", "--per-module=1")
    yield from costs(library, suite)


def costs(library: Clone, suite: Path) -> Iterator[Result]:
    gold = partial(library.seconds, "agentkit", "bench", "run", suite, "--solver=gold")
    # Each job's copies are made once, and serve all later runs.
    gold("--jobs=2", "--limit=2")
    plain, one, two = side_by_side(
        partial(_plain_checks, library, suite), gold, partial(gold, "--jobs=2"), rounds=1
    )
    peer, ratio = f"`agda` on each gold, {duration(plain)}", one / plain
    yield Result("A run of `gold`", duration(one), peer, f"{ratio:.2f}", "1.25", ratio <= 1.25)
    peer, gain = f"one job, {duration(one)}", one / two
    yield Result("The same with two jobs", duration(two), peer, f"{gain:.2f}", "1.6", gain >= 1.6)


def _plain_checks(library: Clone, suite: Path) -> float:
    seconds = 0.0
    for line in (suite / "benchmark-index.jsonl").read_text().splitlines():
        file = Path(shutil.copy(suite / json.loads(line)["gold"], library.root / "src"))
        seconds += library.seconds("agda", file)
        file.unlink()
        next(library.root.glob(f"_build/*/agda/src/{file.stem}.agdai")).unlink()
    return seconds
