"""One complaint from a checker, in a shape that all checkers share."""

from pathlib import Path

from msgspec import Struct, structs

from agentkit.errors import Severity

MAX_MESSAGE_LINES = 200
OPEN_PROOF = "sorry"
"""The code of a warning that a proof is incomplete. The gate makes it a finding."""


class Diagnostic(Struct, frozen=True, kw_only=True):
    """Lines and columns count from 1. A checker may give no location, and no code."""

    file: str | None = None
    line: int | None = None
    column: int | None = None
    end_line: int | None = None
    end_column: int | None = None
    severity: Severity
    code: str | None = None
    message: str

    def relative_to(self, root: Path) -> "Diagnostic":
        """The same, with paths beneath `root` written relative to it."""
        prefix = f"{root}/"
        return structs.replace(
            self,
            file=self.file and self.file.removeprefix(prefix),
            message=self.message.replace(prefix, ""),
        )
