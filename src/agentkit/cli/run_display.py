"""What the `runs` commands share: an up-to-date store, and plain tables."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from agentkit.calls.collecting import collect_recorded
from agentkit.project.checkout import find_checkout
from agentkit.runs.benchmark import BenchmarkRun
from agentkit.runs.calls import CallsRun, Outcome
from agentkit.runs.receipt import Receipt
from agentkit.runs.record import Record
from agentkit.runs.store import Store
from agentkit.terminal import counted, printable, warn, write

UNKNOWN = "-"


def current_store() -> Store:
    store = Store(find_checkout())
    try:
        collect_recorded(store)
    except OSError as error:
        warn(f"agentkit: the latest calls are left out until they can be stored: {error.strerror}")
    return store


def say_runs_as_json(runs: Iterable[Record]) -> None:
    """One run to a line, and only one in memory."""
    write(sys.stdout, '{"runs": [')
    for number, run in enumerate(runs):
        write(sys.stdout, f"{',' if number else ''}\n{json.dumps(run.describe())}")
    write(sys.stdout, "\n]}\n")


def headline(run: Record) -> str:
    if isinstance(run, CallsRun):
        amount = f"{'at least ' if run.incomplete else ''}{counted(len(run.log), 'call')}"
        text = f"{run.client or 'unknown client'}, {amount}"
        text += f": {tally(run.outcomes)}" if run.log else ""
    elif isinstance(run, Receipt):
        text = f"{run.verdict}: {run.command}"
    elif isinstance(run, BenchmarkRun):
        solved = sum(attempt.solved for attempt in run.attempts)
        text = f"{run.harness}, {solved} of {len(run.attempts)} solved"
        text += " (control)" if run.control else ""
    else:
        text = run.kind
    return f"{text} (scripted)" if run.scripted else text


def table(rows: Iterable[Sequence[str]]) -> str:
    """Left-aligned columns. Nothing is wrapped or cut, so that IDs can be copied and grepped."""
    cells = [[" ".join(printable(cell).split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def tally(counts: Mapping[str, int] | Mapping[Outcome, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items() if count)


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def local_time(moment: datetime | None, layout: str = "%Y-%m-%d %H:%M") -> str:
    return moment.astimezone().strftime(layout) if moment else UNKNOWN
