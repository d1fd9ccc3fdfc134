"""Every checker, by the name that profiles use. A new one is a package and a line below."""

from agentkit.checkers import agda, lean, rocq
from agentkit.checkers.checker import Checker

CHECKERS: dict[str, Checker] = {
    "agda": agda.CHECKER,
    "lean": lean.CHECKER,
    "rocq": rocq.CHECKER,
}
