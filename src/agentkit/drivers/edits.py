"""Showing an edit, and making it."""

import difflib
import re
from pathlib import Path

from agentkit.drivers.errors import Refusal
from agentkit.drivers.types import Edit
from agentkit.files import locked, write_atomically


def apply_edit(edit: Edit) -> None:
    """Write the file, unless it has changed since the edit was worked out."""
    with locked(edit.file.parent):
        if edit.file.read_bytes() != edit.before:
            raise Refusal(
                f"{edit.file} changed while the candidate was being checked, and was not written",
                "Find the hole in the file as it now stands, and call again.",
                file_changed={"file_path": edit.file},
            )
        write_atomically(edit.file, edit.after)


def unified_diff(edit: Edit, root: Path) -> str:
    """A patch that `git apply` takes in `root`."""
    name = edit.file.relative_to(root)
    old, new = (
        re.findall(r"[^\n]*\n|[^\n]+", each.decode(errors="surrogateescape"))
        for each in (edit.before, edit.after)
    )
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
        for line in difflib.unified_diff(old, new, f"a/{name}", f"b/{name}")
    )
