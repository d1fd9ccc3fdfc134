"""Keeping this machine's paths, and credentials, out of files that git will share."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from agentkit.errors import FileError
from agentkit.install.choices import Values
from agentkit.install.draft import Blob
from agentkit.install.notes import Note
from agentkit.install.reconciling import Want
from agentkit.runs.redaction import find_leaks

_REMEDY = (
    "Name programs as PATH finds them and files relative to the repository, or install with "
    "--private. Nothing was written."
)


def check_shared(wants: Sequence[Want], flags: Values, notes: list[Note]) -> None:
    """Refuse what is surely private, and name what may be."""
    home = Path.home()
    for want in wants:
        if want.skill and not want.piece.personal:
            continue
        text = _text(want.content)
        kinds = [leak.kind for leak in find_leaks(text)]
        if home != home.parent and re.search(rf"(?<![\w./-]){re.escape(str(home))}/", text):
            kinds.append("home-path")
        if kinds:
            what = "a credential" if "credential" in kinds else "a path in a home folder"
            raise FileError(want.path, None, f"would hold {what}, and git shares it", _REMEDY)
    for keys, value in flags.items() if wants else ():
        if isinstance(value, str) and (path := _local_path(value)):
            message = f"`{'.'.join(keys)}` names {path}, which other machines may not have"
            notes.append(Note("advice", None, message, "Prefer a name on PATH, or --private."))
    if any(want.piece.personal and not want.path.exists() for want in wants if want.skill):
        message = "skills from your own sources are copied into files that git will share"
        notes.append(Note("advice", None, message, "To keep them to yourself, use --private."))


def _text(content: object) -> str:
    if isinstance(content, Blob):
        return content.data.decode(errors="replace")
    return content if isinstance(content, str) else json.dumps(content, default=str)


def _local_path(command: str) -> str | None:
    match = re.search(r"""(?:^|[\s="'])(/(?!bin/|usr/bin/|dev/)[^\s"']+)""", command)
    return match[1] if match else None
