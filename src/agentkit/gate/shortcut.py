"""Reuse at its quickest: a note of everything that one decision to reuse depended on.

Loading the settings, the profile and the receipts is most of a reused commit's time. While the
staged tree and all that the note lists are as they were, the answer is the same. Any difference
or doubt leaves the question to `gate.state`. This module imports nothing that is slow to load.
"""

import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from agentkit import __version__
from agentkit.errors import AgentkitError
from agentkit.files import write_atomically
from agentkit.gate.trees import committing_index, index_tree_id
from agentkit.project.checkout import Checkout

SHORTCUT_VERSION = 1


class Inputs(NamedTuple):
    files: Sequence[str]
    programs: Sequence[str]
    variables: Sequence[str]

    def observe(self) -> list[object]:
        return [
            *map(_stamp, self.files),
            *([found, found and _stamp(found)] for found in map(shutil.which, self.programs)),
            *map(os.environ.get, self.variables),
        ]


def take_shortcut(checkout: Checkout) -> str | None:
    """What to print for the reused receipt, if the note still holds."""
    if checkout.common_dir is None:
        return None
    try:
        note = json.loads(_path(checkout).read_bytes())
        holds = (
            note["for"] == _purpose(checkout)
            and note["observed"] == Inputs(*note["inputs"]).observe()
            and note["tree"] == index_tree_id(checkout, committing_index(checkout))
        )
        return str(note["summary"]) if holds else None
    except (OSError, ValueError, LookupError, TypeError, AgentkitError):
        return None


def write_shortcut(
    checkout: Checkout, tree: str, inputs: Inputs, observed: list[object], summary: str
) -> None:
    note = {
        "for": _purpose(checkout),
        "tree": tree,
        "inputs": inputs,
        "observed": observed,
        "summary": summary,
    }
    write_atomically(_path(checkout), json.dumps(note).encode(), mode=0o600)


def _purpose(checkout: Checkout) -> list[object]:
    return [SHORTCUT_VERSION, __version__, str(checkout.root)]


def _path(checkout: Checkout) -> Path:
    name = f"{crc32(os.fsencode(checkout.root)):08x}.json"
    return Path(f"{checkout.common_dir}/agentkit/shortcuts", name)


def _stamp(path: str) -> list[int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (thousands of files, and `Path` is slow to make)
    except OSError:
        return None
    return [status.st_ino, status.st_size, status.st_ctime_ns]
