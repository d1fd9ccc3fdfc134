"""How a call ended: the fixed set of reasons, and the outcome that each stands for."""

from typing import NamedTuple

from agentkit.runs.calls import Outcome

_REASONS: dict[Outcome, dict[str, str]] = {
    "ok": {
        "checked": "The checker accepted it.",
        "holes-remain": "The step was accepted, and holes remain. Agda exits 42 here.",
        "not-clean": "The check ran to its end, and found axioms or holes.",
        "answered": "An answer with no verdict in it, such as a type or an empty search.",
    },
    "rejected": {
        "type-error": "A term does not have the type that it needs.",
        "scope-error": "A name is unknown, ambiguous or defined twice.",
        "parse-error": "The text does not parse.",
        "unsolved": "Holes, metavariables or constraints are left.",
        "import-error": "A module or library cannot be found or loaded.",
        "masked-failure": "The command exited 0, but its output or its audit shows a failure.",
        "checker-error": "Any other no from the checker.",
    },
    "refused": {
        "invalid-arguments": "An argument is missing or has the wrong form.",
        "bad-path": "The file is missing or cannot be read.",
        "wrong-root": "The file belongs to another checkout than the server's.",
        "file-changed": "The file changed under the request.",
        "not-found": "There is no such hole, session or corpus.",
        "unknown-tool": "The server has no such tool.",
        "bad-request": "Any other error result.",
    },
    "failed": {
        "timeout": "The server's time limit ran out.",
        "client-timeout": "The client's time limit ran out.",
        "crash": "The checker crashed.",
        "killed": "A signal or a memory limit ended the checker.",
        "unavailable": "The checker could not be started, or was busy.",
        "no-diagnostics": "The command failed without a word from the checker.",
        "internal-error": "The server reported a fault of its own.",
        "protocol-error": "Any other JSON-RPC error.",
    },
    "unknown": {
        "pending": "It was still running when the log was read.",
        "unanswered": "No answer was logged. If the server went away first, the outcome is failed.",
        "cancelled": "The client or the user gave it up.",
        "ambiguous": "Several waiting calls had the same ID, so no answer can be matched to one.",
        "unreadable": "The logged answer is cut or missing.",
    },
}

REASONS = {reason: meaning for each in _REASONS.values() for reason, meaning in each.items()}
"""Each reason's meaning."""
OUTCOME_OF = {reason: outcome for outcome, each in _REASONS.items() for reason in each}


class Ending(NamedTuple):
    outcome: Outcome
    reason: str
    codes: tuple[str, ...] = ()
    receipt: str | None = None


def ending(reason: str, codes: tuple[str, ...] = (), receipt: str | None = None) -> Ending:
    return Ending(OUTCOME_OF[reason], reason, codes, receipt)


UNANSWERED = ending("unanswered")
SERVER_LEFT = Ending("failed", "unanswered")
