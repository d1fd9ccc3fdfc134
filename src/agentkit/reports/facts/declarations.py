"""Whether the sources declare a name that a report says was proved."""

from agentkit.checkers.registry import CHECKERS
from agentkit.project.checkout import Checkout
from agentkit.project.git import ask_git


def is_spelt_nowhere(checkout: Checkout, name: str) -> bool:
    """Text cannot show that a name is declared, but a name that no proof file spells is not."""
    patterns = [f"*{suffix}" for checker in CHECKERS.values() for suffix in checker.suffixes]
    search = ("grep", "--untracked", "--files-with-matches", "--fixed-strings", "--ignore-case")

    def is_found(text: str) -> bool:
        return bool(ask_git(checkout.root, *search, "-e", text, "--", *patterns))

    # Only a search that finds some proof file says anything. A name may also be a file's.
    return not any(map(is_found, filter(None, name.split(".")))) and is_found("")
