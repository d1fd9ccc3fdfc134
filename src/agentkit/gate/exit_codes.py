"""What `agentkit gate` exits with."""

import signal
from typing import Any, NamedTuple

from agentkit.runs.receipt import Receipt

CONTRADICTED, TIMED_OUT = 123, 124
CONNECTION_LOST = 255
"""As ssh itself exits."""


class Outcome(NamedTuple):
    receipt: Receipt
    reused: bool = False

    def describe(self) -> dict[str, Any]:
        return {**self.receipt.describe(), "reused": self.reused}


def exit_status(receipt: Receipt) -> int:
    """0 for green, and for nothing else."""
    match receipt.verdict:
        case "green":
            return 0
        case "red":
            return receipt.exit_code or 1
        case "contradicted":
            return CONTRADICTED
        case "timeout":
            return TIMED_OUT
    if receipt.why_unfinished:
        return CONNECTION_LOST
    return 128 + (receipt.interrupted_by or signal.SIGINT)
