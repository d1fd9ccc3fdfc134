"""Where a corpus came from, in words that hold no path of this machine and no password."""

import re
from pathlib import Path

from msgspec import Struct

from agentkit.project.checkout import Checkout
from agentkit.project.git import ask_git

UNKNOWN = "unknown"
_REMOTE = re.compile(
    r"(?:(?!file:)[a-z+]+://(?:[^/]*@)?([^/@]+)/|(?:[^/@]*@)?([^/:@]+):(?!/))([^?#]*)"
)
_LICENCE = re.compile(r"(?i)(?:un)?licen[cs]e|copying")


class Source(Struct, frozen=True, kw_only=True, rename="camel"):
    library: str
    remote: str
    commit: str
    working_tree_dirty: bool | None
    """None outside a repository."""
    src_dir: str
    licences: dict[str, str]
    """The opening words of each licence file, by its name."""


def source_of(checkout: Checkout, library: str, folder: str, output: Path) -> Source:
    """An earlier export to `output` does not make the tree dirty."""
    root = checkout.root
    ignored = [f":(exclude,literal){output}"] if output.is_relative_to(root) else []
    status = ask_git(root, "status", "--porcelain", "--untracked-files=all", "--", ".", *ignored)
    remote = _REMOTE.match(ask_git(root, "config", "remote.origin.url") or "")
    is_hosted = remote and not remote[3].startswith(("home/", "Users/", "root/", "~"))
    licences = sorted(each for each in root.iterdir() if _LICENCE.match(each.name))
    return Source(
        library=library,
        remote=f"https://{remote[1] or remote[2]}/{remote[3]}" if remote and is_hosted else UNKNOWN,
        commit=checkout.head() or UNKNOWN,
        working_tree_dirty=None if status is None else bool(status),
        src_dir=folder,
        licences={each.name: _opening_words(each) for each in licences if each.is_file()},
    )


def _opening_words(file: Path) -> str:
    lines = file.read_text("utf-8-sig", "replace").strip().split("\n\n")[0].splitlines()[:2]
    return " ".join(" ".join(lines).split())[:120]
