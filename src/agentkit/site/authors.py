"""Who wrote each report: the author of the commit that added it."""

from pathlib import Path

from agentkit.project.git import ask_git

# A report that was moved keeps its author, so the log has to cover where it may have been.
_DATED_FILES = ":(top,glob)**/[12][0-9][0-9][0-9]*.md"
_COMMIT = "\x01"


def read_authors(root: Path, folder: Path) -> dict[Path, str]:
    """Of the committed files in the folder. A shallow clone cannot know, and names nobody."""
    if ask_git(root, "rev-parse", "--is-shallow-repository") != "false":
        return {}
    options = ("--reverse", "--topo-order", "--find-renames", "--diff-filter=AR", "--name-status")
    layout = ("-z", "--no-show-signature", f"--format={_COMMIT}%aN")
    log = ask_git(root, "log", *options, *layout, "--", f":(literal){folder}", _DATED_FILES)
    authors: dict[Path, str] = {}
    for commit in (log or "").split(_COMMIT)[1:]:
        author, _, changes = commit.partition("\0")
        fields = iter(changes.lstrip("\n").split("\0"))
        for status in filter(None, fields):
            before = root / next(fields)
            if status == "A":
                authors[before] = author
            else:
                authors[root / next(fields)] = authors.get(before, author)
    return authors
