"""Reuse at its quickest: a note of everything that one decision to reuse depended on.

Loading the settings, the profile and the receipts is most of a reused commit's time. While the
staged sources and all that the note lists are as they were, the answer is the same. Any difference
or doubt leaves the question to `gate.state`. This module imports nothing that is slow to load.
"""

import glob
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
from agentkit.project.checkout import SETTINGS_FILE, Checkout
from agentkit.project.trees import Tree, committing_index, index_tree
from agentkit.sources.digest import Rules, Selection, sources_digest

SHORTCUT_VERSION = 2


class Inputs(NamedTuple):
    files: Sequence[str]
    """Folders too, which change when a file enters or leaves them."""
    programs: Sequence[str]
    variables: Sequence[str]
    globs: Sequence[str]
    """Of which only the real paths of the matches count."""

    def observe(self) -> list[object]:
        return [
            *map(_stamp, self.files),
            *([found, found and _stamp(found)] for found in map(shutil.which, self.programs)),
            *map(os.environ.get, self.variables),
            *map(_matches, self.globs),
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
            and note["judged"]
            == _judged(index_tree(checkout, committing_index(checkout)), Rules(*note["rules"]))
        )
        return str(note["summary"]) if holds else None
    except (OSError, ValueError, LookupError, TypeError, AgentkitError):
        return None


def write_shortcut(
    checkout: Checkout,
    tree: Tree,
    rules: Rules,
    inputs: Inputs,
    observed: list[object],
    summary: str,
) -> None:
    note = {
        "for": _purpose(checkout),
        "rules": rules,
        "judged": _judged(tree, rules),
        "inputs": inputs,
        "observed": observed,
        "summary": summary,
    }
    write_atomically(_path(checkout), json.dumps(note).encode(), mode=0o600)


def _judged(tree: Tree, rules: Rules) -> list[str | None]:
    # The staged settings decide how a commit is judged, even where they call themselves inert.
    settings = tree.entries.get(SETTINGS_FILE)
    return [sources_digest(Selection(rules).sources_in(tree)), settings and " ".join(settings)]


def _purpose(checkout: Checkout) -> list[object]:
    return [SHORTCUT_VERSION, __version__, str(checkout.root)]


def _path(checkout: Checkout) -> Path:
    name = f"{crc32(os.fsencode(checkout.root)):08x}.json"
    return Path(f"{checkout.common_dir}/agentkit/shortcuts", name)


def _matches(pattern: str) -> list[str]:
    found = glob.glob(pattern, include_hidden=True)  # noqa: PTH207 (the pattern is absolute)
    return sorted(map(os.path.realpath, found))


def _stamp(path: str) -> list[int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (thousands of files, and `Path` is slow to make)
    except OSError:
        return None
    return [status.st_ino, status.st_size, status.st_ctime_ns]
