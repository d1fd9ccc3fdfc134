"""Types and normal forms, with their bound variables under their own names.

Agda numbers the variables of such an answer, remembers what it called each number, and forgets that
the numbers were taken. So later answers and goals would get this one's names, until the next load.
Printing a goal takes numbers for good, so printing the added last one moves past those remembered.
"""

import re
from collections.abc import Callable

from agentkit.drivers.agda.load import LAST_GOAL_VARIABLES
from agentkit.drivers.agda.loaded import LoadedFile

_MAX_REPEATS = 4
_MAX_VARIABLES = 200
_WORDS_FOR_A_VARIABLE = 3
_BINDER = re.compile(r"[λ∀:]")


def with_own_names(file: LoadedFile, ask: Callable[[], str]) -> str:
    """Checking a term takes some numbers too, so an answer counts once others leave it the same."""
    answer, earlier = ask(), None
    if (last_goal := file.load.last_goal) is None or not _BINDER.search(answer):
        return answer
    variables = min(len(answer.split()) // _WORDS_FOR_A_VARIABLE, _MAX_VARIABLES)
    for _ in range(_MAX_REPEATS):
        for _ in range(variables // LAST_GOAL_VARIABLES + 1):
            file.send(f'Cmd_goal_type AsIs {last_goal} noRange ""')
        if answer == earlier:
            break
        earlier, answer = answer, ask()
    return answer
