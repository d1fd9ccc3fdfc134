"""Types and normal forms, with their bound variables under their own names.

Agda numbers the variables of such an answer, remembers what it called each number, and forgets that
the numbers were taken. So later answers and goals would get these stray names, until the next load.
Printing a goal takes numbers for good. The added last goal is printed until the stray names have
shown in place of its own, and so lie behind.
"""

import re
from collections.abc import Callable

from agentkit.drivers.agda.load import LAST_GOAL_VARIABLES
from agentkit.drivers.agda.loaded import LoadedFile

_MAX_REPEATS = 4
_MAX_PRINTS = 16
_WORDS_FOR_A_VARIABLE = 3
_NAMED_BINDER = re.compile(r"∀|λ(?!\s+_\s+→)|(?<![({]_)\s:\s")


def with_own_names(file: LoadedFile, ask: Callable[[], str]) -> str:
    """Where stray names may lie ahead, an answer counts once other numbers leave it the same."""
    answer, earlier = ask(), None
    if file.load.last_goal is None or not _NAMED_BINDER.search(answer):
        return answer
    process = file.process
    is_trusted = not process.may_have_stray_names
    for _ in range(_MAX_REPEATS):
        process.may_have_stray_names |= not _passes_names_of(file, answer)
        if is_trusted or answer == earlier:
            return answer
        earlier, answer = answer, ask()
    return answer


def _passes_names_of(file: LoadedFile, answer: str) -> bool:
    """False if they were not all met. Checking a large term puts them far ahead."""
    request = f'Cmd_goal_type AsIs {file.load.last_goal} noRange ""'
    # A name that is bound twice shows only once, so the answer's length stands in for a count.
    expected = len(answer.split()) // _WORDS_FOR_A_VARIABLE
    is_stray: list[bool] = []
    for _ in range(_MAX_PRINTS):
        shown = file.ask("goal", request)["type"].lstrip("(").split()
        pairs = zip(shown, LAST_GOAL_VARIABLES, strict=False)
        is_stray += (name != own and name in answer for name, own in pairs)
        if any(is_stray) and not is_stray[-1] and is_stray.index(True) + expected <= len(is_stray):
            return True
    return False
