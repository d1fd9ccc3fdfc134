"""Whether the sources declare a name that a report says was proved."""

from agentkit.checkers.registry import CHECKERS
from agentkit.project.git import ask_git
from agentkit.project.project import Project


def is_undeclared(project: Project, name: str) -> bool:
    """An index that is up to date and complete knows. Text can only show that no file spells it."""
    # Imported late, as few reports name a declaration.
    from agentkit.index.indexer import Indexer

    if (index := Indexer(project).up_to_date()) and index.complete:
        # Reading a report folds letter case, and a name may also be a module's or a file's.
        known = (*index.short_names(), *(each.rpartition(".")[2] for each in index.entries))
        return {each.lower() for each in known}.isdisjoint(name.split("."))
    patterns = [f"*{suffix}" for checker in CHECKERS.values() for suffix in checker.suffixes]
    search = ("grep", "--untracked", "--files-with-matches", "--fixed-strings", "--ignore-case")

    def is_found(text: str) -> bool:
        return bool(ask_git(project.checkout.root, *search, "-e", text, "--", *patterns))

    # Only a search that finds some proof file says anything. A name may also be a file's.
    return not any(map(is_found, filter(None, name.split(".")))) and is_found("")
