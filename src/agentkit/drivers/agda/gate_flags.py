"""The flags that the gate's Agda was seen to get, from its latest receipt."""

from pathlib import Path
from typing import NamedTuple

from agentkit.checkers.agda.library import Library
from agentkit.drivers.agda.flags import Flags, checked_files
from agentkit.drivers.agda.imports import ImportGraph
from agentkit.drivers.gate_runs import GateRuns
from agentkit.project.checkout import Checkout


class _Run(NamedTuple):
    flags: Flags
    files: list[Path]


class GateFlags(GateRuns[_Run]):
    def __init__(self, checkout: Checkout) -> None:
        super().__init__(checkout, "agda", _read_run)

    def for_file(self, file: Path, library: Library) -> Flags:
        """Those of the runs that reach the file. For a file that none does, what all share."""
        runs = self.runs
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


def _read_run(words: list[str], folder: Path) -> _Run | None:
    files = checked_files(words, folder)
    is_check = (files or "--build-library" in words) and "--only-scope-checking" not in words
    return _Run(Flags.read(words, folder), files) if is_check else None
