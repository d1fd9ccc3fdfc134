"""The kinds of thing that reuse depends on, and how to look at each. Quick to import.

A receipt's toolchain digest and the reuse cache are both made from lists of `Inputs`, so whatever
enters the digest also voids the cache. `gate.reuse.fingerprints` makes the lists that
are known before a run, and `gate.reuse.dependencies` those of what the run then read.
"""

import glob
import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from agentkit.stamps import stamp_of

InputKind = Literal["files", "globs", "programs", "links", "variables", "make-flags"]

# Flags that git's own caller, such as `make commit`, hands down. They change no verdict.
_HARMLESS_MAKE_FLAGS = ("-j", "--jobserver", "--no-print-directory")


class Inputs(NamedTuple):
    """Plain data, so that the cache can hold it. A folder changes as files enter or leave it."""

    kind: InputKind
    names: Sequence[str]
    in_receipt: bool = True
    """False for what only the cache watches, since the full decision reads it afresh."""


def receipt_digest(inputs: Iterable[Inputs], root: Path) -> str:
    """The same in every worktree that has the same toolchain."""
    inside = f"{root}/"

    def identity(path: str) -> object:
        if not path.startswith(inside):
            return _stamped(path)
        # A launcher may write the same file anew each time, so here the contents count.
        try:
            return path.removeprefix(inside), hashlib.sha256(Path(path).read_bytes()).hexdigest()
        except OSError:
            return None

    return digest_of(_observe(each, identity) for each in inputs if each.in_receipt)


def cache_digest(inputs: Iterable[Inputs]) -> str:
    """Reads no file. It changes whenever `receipt_digest` does, and sometimes without need."""
    return digest_of(_observe(each, _stamped) for each in inputs)


def digest_of(parts: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(parts)).encode()).hexdigest()


def _observe(inputs: Inputs, identity: Callable[[str], object]) -> list[object]:
    match inputs.kind:
        case "files":
            return [identity(path) for path in inputs.names]
        case "globs":
            return [identity(path) for pattern in inputs.names for path in _matches(pattern)]
        case "programs":
            found = filter(None, map(shutil.which, inputs.names))
            return [identity(os.path.realpath(path)) for path in found]
        case "links":
            return [os.path.realpath(path) for path in inputs.names]
        case "variables":
            return [os.environ.get(variable) for variable in inputs.names]
        case "make-flags":
            return [_flags_in(variable) for variable in inputs.names]


def _stamped(path: str) -> object:
    stamp = stamp_of(path)
    return stamp and (path, stamp)


def _matches(pattern: str) -> list[str]:
    return sorted(glob.glob(pattern, recursive=True, include_hidden=True))  # noqa: PTH207


def _flags_in(variable: str) -> list[str]:
    words = os.environ.get(variable, "").split()
    return [word for word in words if not word.startswith(_HARMLESS_MAKE_FLAGS)]
