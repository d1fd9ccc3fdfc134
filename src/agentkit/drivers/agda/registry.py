"""The registry in which Agda finds libraries, by Agda's own account."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from agentkit.checkers.agda.library import Library
from agentkit.drivers.agda.executable import Executable
from agentkit.process.budget import Budget
from agentkit.process.child import run_briefly
from agentkit.stamps import ContentStamps, Stamps


class Registry(NamedTuple):
    file: Path | None
    libraries: tuple[Path, ...]
    stamps: Stamps
    is_missing: bool = False
    """Whether Agda was told to read a file that does not exist, and so checks nothing."""


UNKNOWN_REGISTRY = Registry(None, (), Stamps())


def ask_registry(
    agda: Executable, library: Library, source: Path, budget: Budget, options: Sequence[str] = ()
) -> Registry:
    """Only Agda knows which registry a wrapper gives it. It tells when a library is missing."""
    inquiry = agda.command(library.root, [*options, "--library=agentkit-inquiry", str(source)])
    output = run_briefly(inquiry, budget)[1]
    if missing := re.search(r"Libraries file not found:\s+(/.*)", output):
        return Registry(Path(missing[1]), (), Stamps([missing[1]]), is_missing=True)
    if not (named := re.search(r"(?m)^ +'(/.*)'$", output)):
        return UNKNOWN_REGISTRY
    file = Path(named[1])
    listed = re.findall(r"(?m) \((/.*\.agda-lib)\)$", output.partition("Installed libraries:")[2])
    libraries = tuple(Path(each).resolve() for each in listed)
    return Registry(file, libraries, ContentStamps([file, *libraries]))
