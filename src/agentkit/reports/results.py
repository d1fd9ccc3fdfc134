"""What checking a report yields."""

from dataclasses import dataclass
from typing import Literal

from agentkit.reports.document import Report
from agentkit.reports.markdown import Place
from agentkit.runs.encoding import Run

ClaimKind = Literal["calls", "failures", "seconds", "gate"]
Status = Literal["supported", "contradicted", "unverified"]


@dataclass(frozen=True, kw_only=True)
class Claim:
    line: int
    text: str
    place: Place
    """The words that make the claim. Two claims' places may overlap."""
    tool: str | None
    """None for all tools together, or for the gate."""
    kind: ClaimKind
    low: float
    high: float | None
    status: Status
    logged: str
    """What the runs show, as a phrase: `3 calls`."""
    runs: tuple[str, ...] = ()
    """The runs that decide it."""


@dataclass(frozen=True, kw_only=True)
class ReportFinding:
    rule: str
    line: int
    message: str
    severity: Literal["error", "warning"] = "error"


@dataclass(frozen=True)
class CheckedReport:
    report: Report
    runs: tuple[Run, ...]
    """The runs that it rests on."""
    claims: tuple[Claim, ...]
    findings: tuple[ReportFinding, ...]
    """Every contradicted claim has an error among these."""

    @property
    def errors(self) -> list[ReportFinding]:
        return [finding for finding in self.findings if finding.severity == "error"]
