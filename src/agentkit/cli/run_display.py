"""What the `runs` commands share: an up-to-date store, and plain tables."""

import json
import sys
from collections.abc import Iterable, Sequence

from agentkit.calls.collecting import collect_recorded
from agentkit.project.checkout import find_checkout
from agentkit.runs.record import Finding, Record
from agentkit.runs.store import Store
from agentkit.terminal import printable, warn, write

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
    return f"{run.headline()} (scripted)" if run.scripted else run.headline()


def finding_line(finding: Finding) -> str:
    place = ":".join(str(part) for part in (finding.file, finding.line) if part)
    return f"{place and place + ': '}[{finding.rule}] {finding.message}"


def table(rows: Iterable[Sequence[str]]) -> str:
    """Left-aligned columns. Nothing is wrapped or cut, so that IDs can be copied and grepped."""
    cells = [[" ".join(printable(cell).split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
