"""The files that editors leave beside those that they edit."""

import re

# Emacs, Vim (whose `4913` tests a folder), Kate, JetBrains, GNOME and the Finder.
_EDITORS_FILE = re.compile(
    r"\.#.*|#.*#|.*~|\..*\.sw[a-px]|4913|.*\.kate-swp|.*___jb_(?:tmp|old)___"
    r"|\.goutputstream-.*|\.DS_Store",
    re.DOTALL,
)


def is_editors_file(path: str) -> bool:
    """A lock, swap or backup file."""
    return bool(_EDITORS_FILE.fullmatch(path.rpartition("/")[2]))
