"""How the gate was last seen to start a checker, so that a driver can give it the same flags."""

import shlex
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Generic, TypeVar

from agentkit.project.checkout import Checkout
from agentkit.runs.location import FALLBACK_FOLDER, common_store
from agentkit.runs.receipt import Receipt
from agentkit.runs.store import Store
from agentkit.stamps import Stamps

# A gate that finds all up to date may not start the checker, so the search goes back.
_RECEIPTS_SEARCHED = 50

Run = TypeVar("Run")


class GateRuns(Generic[Run]):
    """Make another once `stamps` show that a run has been stored."""

    def __init__(
        self, checkout: Checkout, checker: str, read: Callable[[list[str], Path], Run | None]
    ) -> None:
        """`read` takes a start's arguments and folder, and gives None if it checked nothing."""
        stores = filter(None, (common_store(checkout), checkout.root / FALLBACK_FOLDER))
        self.stamps = Stamps(each / "runs" for each in stores)
        latest = islice(Store(checkout).runs(Receipt, newest_first=True), _RECEIPTS_SEARCHED)
        seen = [
            (receipt, runs)
            for receipt in latest
            if receipt.acceptance and receipt.primary and receipt.checker == checker
            if (runs := [run for each in _starts(receipt, checkout.root) if (run := read(*each))])
        ]
        # Another worktree may be on a branch with another Makefile. IDs are exact to the second.
        seen.sort(key=lambda each: (each[0].worktree == str(checkout.root), each[0].started))
        self.receipt = seen[-1][0].id if seen else None
        self.runs = seen[-1][1] if seen else []


def _starts(receipt: Receipt, root: Path) -> Iterator[tuple[list[str], Path]]:
    """With this worktree's paths for those of the receipt's."""
    for run in receipt.checker_runs:
        try:
            words = shlex.split(run.command)[1:]
        except ValueError:
            continue  # The receipt cut it short, inside a quotation.
        if receipt.worktree:
            words = [each.replace(f"{receipt.worktree}/", f"{root}/") for each in words]
        if not run.expected_failure:
            yield words, root / run.folder
