"""The flags that the gate's Narya was seen to get. They choose the type theory."""

import os
from pathlib import Path
from typing import NamedTuple

from agentkit.checkers.narya.arguments import read_arguments
from agentkit.checkers.narya.imports import import_closure
from agentkit.drivers.gate_runs import GateRuns
from agentkit.project.checkout import Checkout


class _Run(NamedTuple):
    flags: tuple[str, ...]
    files: list[Path]


class GateFlags(GateRuns[_Run]):
    def __init__(self, checkout: Checkout) -> None:
        super().__init__(checkout, "narya", _read_run)

    def for_file(self, file: Path) -> tuple[str, ...]:
        """Those of a run that reaches the file, or else of the run whose files lie nearest."""
        if len({run.flags for run in self.runs}) <= 1:
            return self.runs[0].flags if self.runs else ()
        naming = (run for run in self.runs if file in run.files)
        reaching = (run for run in self.runs if file in import_closure(run.files))
        nearest = max(self.runs, key=lambda run: len(os.path.commonpath([file, *run.files])))
        return (next(naming, None) or next(reaching, nearest)).flags


def _read_run(words: list[str], folder: Path) -> _Run | None:
    files, flags = read_arguments(words)
    return _Run(flags, [(folder / name).resolve() for name in files]) if files else None
