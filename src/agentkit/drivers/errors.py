"""A driver's two kinds of no. Where the prover itself breaks, `ToolFailure` is raised."""

from typing import Literal

from agentkit.checkers.diagnostics import Diagnostic
from agentkit.process.errors import DetailedError

Stage = Literal["load", "goal", "expression", "module", "split", "hints", "search"]


class Refusal(DetailedError):
    """A wrong request or set-up. The prover was not asked."""


class Unsupported(Refusal):
    """A part of the interface that this prover has no means for."""

    def __init__(self, deed: str) -> None:
        super().__init__(f"this file's prover cannot {deed}", "Ask for something else.")


class Rejection(Refusal):
    """The prover's own no to a question, in its own words."""

    def __init__(self, stage: Stage, message: str, diagnostic: Diagnostic | None = None) -> None:
        super().__init__(message, "Mend the file or the question, and ask again.")
        self.stage = stage
        self.message = message
        self.diagnostic = diagnostic
