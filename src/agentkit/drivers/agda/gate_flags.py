"""The flags that the gate's Agda was seen to get, from its latest receipt."""

import shlex
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from agentkit.checkers.agda.library import Library
from agentkit.drivers.agda.flags import Flags, checked_files
from agentkit.drivers.agda.imports import ImportGraph
from agentkit.project.checkout import Checkout
from agentkit.runs.location import FALLBACK_FOLDER, common_store
from agentkit.runs.receipt import Receipt
from agentkit.runs.store import Store
from agentkit.stamps import Stamps

# A gate that finds all up to date may not start the checker, so the search goes back.
_RECEIPTS_SEARCHED = 50


class _Run(NamedTuple):
    flags: Flags
    files: list[Path]


class GateFlags:
    """Make another once `stamps` show that a run has been stored."""

    def __init__(self, checkout: Checkout) -> None:
        stores = filter(None, (common_store(checkout), checkout.root / FALLBACK_FOLDER))
        self.stamps = Stamps(each / "runs" for each in stores)
        latest = islice(Store(checkout).runs(Receipt, newest_first=True), _RECEIPTS_SEARCHED)
        seen = [
            (receipt, runs)
            for receipt in latest
            if receipt.acceptance and receipt.primary and receipt.checker == "agda"
            if (runs := _runs(receipt, checkout.root))
        ]
        # Another worktree may be on a branch with another Makefile. IDs are exact to the second.
        seen.sort(key=lambda each: (each[0].worktree == str(checkout.root), each[0].started))
        self.receipt = seen[-1][0].id if seen else None
        self._runs = seen[-1][1] if seen else []

    def for_file(self, file: Path, library: Library) -> Flags:
        """Those of the runs that reach the file. For a file that none does, what all share."""
        runs = self._runs
        if len({run.flags for run in runs}) <= 1:
            return runs[0].flags if runs else Flags()
        includes = tuple(dict.fromkeys(each for run in runs for each in run.flags.includes))
        graph = ImportGraph([*library.includes, *includes])
        reaching = [
            run.flags for run in runs if any(file in graph.reached_from(root) for root in run.files)
        ]
        if reaching:
            return max(reaching, key=lambda flags: ("--safe" in flags.options, len(flags.options)))
        shared = (
            each for each in runs[0].flags.options if all(each in r.flags.options for r in runs)
        )
        return Flags(tuple(shared), includes)


def _runs(receipt: Receipt, root: Path) -> list[_Run]:
    """With this worktree's paths for those of the receipt's."""
    runs = []
    for run in receipt.checker_runs:
        try:
            words = shlex.split(run.command)[1:]
        except ValueError:
            continue  # The receipt cut it short, inside a quotation.
        if receipt.worktree:
            words = [each.replace(f"{receipt.worktree}/", f"{root}/") for each in words]
        files = checked_files(words, root / run.folder)
        is_check = (files or "--build-library" in words) and "--only-scope-checking" not in words
        if is_check and not run.expected_failure:
            runs.append(_Run(Flags.read(words, root / run.folder), files))
    return runs
