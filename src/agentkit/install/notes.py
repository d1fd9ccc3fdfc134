"""What a plan has to tell the user besides its changes."""

from pathlib import Path
from typing import Literal, NamedTuple

NoteKind = Literal["edited", "yours", "skipped", "advice"]


class Note(NamedTuple):
    kind: NoteKind
    """`edited` and `yours` name what was left alone; `skipped`, a part that is not in force."""
    path: Path | None
    message: str
    remedy: str | None = None
    diff: str | None = None
    """From what `init` would write to the user's edited text."""
