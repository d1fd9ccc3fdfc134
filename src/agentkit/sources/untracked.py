"""Which untracked files count as sources between runs.

One counts until the first gate has run beside it without reading it. Each worktree has a note of
what its last such run showed. Without the note, all but editors' files count.
"""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from zlib import crc32

from agentkit.errors import AgentkitError
from agentkit.project.checkout import Checkout
from agentkit.runs.access import write_stored
from agentkit.runs.store import Store

_FOLDER = "untracked"


def last_reads(checkout: Checkout) -> dict[str, bool]:
    """By untracked path, whether that run read it."""
    for folder in reversed(Store(checkout).folders(_FOLDER)):
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads((folder / _name(checkout)).read_bytes()))
    return {}


def unread_of(reads: Mapping[str, bool]) -> set[str]:
    return {path for path, was_read in reads.items() if not was_read}


def note_reads(store: Store, reads: Mapping[str, bool]) -> None:
    if reads != last_reads(store.checkout):
        with suppress(OSError, AgentkitError):
            path = store.folder(_FOLDER) / _name(store.checkout)
            write_stored(path, json.dumps(reads).encode())


def _name(checkout: Checkout) -> str:
    return f"{crc32(os.fsencode(checkout.root)):08x}.json"
