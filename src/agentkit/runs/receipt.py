"""A receipt: one run of a gate, bound to the tree that it judged."""

from typing import Any, Literal, Self

from msgspec import Struct, structs

from agentkit.checkers.diagnostics import Diagnostic
from agentkit.runs.record import Record
from agentkit.runs.redaction import Disclosure, scrub

Verdict = Literal["green", "red", "contradicted", "timeout", "running", "interrupted"]


class Coverage(Struct, frozen=True, kw_only=True):
    checked: int
    total: int
    missing: tuple[str, ...] = ()


class Receipt(Record, frozen=True, kw_only=True, tag="gate"):
    verdict: Verdict
    exit_code: int | None = None
    """The command's own, whatever the verdict; None until it is known."""
    acceptance: bool = False
    """Whether this was an audited run of the project's own gate. Nothing else counts."""
    gate: str | None = None
    """The gate's name; None for a command given after `--`."""
    command: str
    launcher: str | None = None
    checker: str | None = None
    checker_version: str | None = None
    tree: str | None = None
    """The git tree that was judged; None outside a repository."""
    sources: str | None = None
    """A digest of that tree less its inert paths."""
    head: str | None = None
    branch: str | None = None
    worktree: str | None = None
    seconds: float | None = None
    cpu_seconds: float | None = None
    peak_memory_bytes: int | None = None
    diagnostics: tuple[Diagnostic, ...] = ()
    coverage: Coverage | None = None
    log: str | None = None

    @property
    def passed(self) -> bool:
        """Whether this receipt can stand for "the gate passed", on its `sources`."""
        return self.acceptance and self.verdict == "green"

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "reused": False}

    def redacted(self, disclosure: Disclosure) -> Self:
        """The copy that may leave this machine."""
        return structs.replace(
            self,
            project=self.project if disclosure.names else None,
            branch=self.branch if disclosure.names else None,
            command=scrub(self.command),
            launcher=self.launcher and scrub(self.launcher),
            worktree=None,
            log=None,
            diagnostics=tuple(
                structs.replace(
                    each,
                    file=scrub(each.file) if each.file and disclosure.names else None,
                    message=scrub(each.message) if disclosure.content else "",
                )
                for each in self.diagnostics
            ),
        )
