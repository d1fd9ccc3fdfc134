"""`python -m benchmarks [NAME]...` prints each ratio against its target, and exits 1 on a miss.

A benchmark is a module here with `run(scratch: Path) -> Iterator[Result]`.
"""

import importlib
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Unavailable

BENCHMARKS = (
    "gate",
    "install",
    "record",
    "importing",
    "reports",
    "site",
    "server",
    "review",
    "index",
    "search",
    "quick_loop",
    "solving",
    "narya",
)


def main(names: list[str]) -> int:
    if unknown := sorted(set(names) - set(BENCHMARKS)):
        sys.exit(f"no benchmark {', '.join(unknown)}. There are: {', '.join(BENCHMARKS)}.")
    all_met = True
    print("| Case | agentkit | Peer | Ratio | Target | Result |\n|---|---|---|---|---|---|")
    for name in names or BENCHMARKS:
        with tempfile.TemporaryDirectory(prefix="agentkit-bench-") as scratch:
            try:
                for row in importlib.import_module(f"benchmarks.{name}").run(Path(scratch)):
                    all_met &= row.met
                    outcome = "met" if row.met else "**missed**"
                    cells = (row.case, row.ours, row.peer, row.ratio, row.target, outcome)
                    print(f"| {' | '.join(cells)} |", flush=True)
            except Unavailable as reason:
                all_met = False
                print(f"| {name} | | | | | **not run**: {reason} |", flush=True)
    return 0 if all_met else 1


sys.exit(main(sys.argv[1:]))
