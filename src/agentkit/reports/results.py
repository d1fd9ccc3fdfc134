"""What checking a report yields."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from agentkit.errors import Severity
from agentkit.problems import Problem
from agentkit.reports.claims.statement import ClaimKind
from agentkit.reports.document import Report
from agentkit.reports.markdown import Place
from agentkit.runs.cited import CitedRun
from agentkit.runs.kinds import Run

Status = Literal["supported", "contradicted", "unverified"]

# The IDs are stable: programs and people's notes refer to them.
RULES: dict[str, Severity] = {
    "header-count": "error",
    "header-client": "error",
    "header-model": "error",
    "header-effort": "error",
    "header-unverified": "warning",
    "claim-calls": "error",
    "claim-failures": "error",
    "claim-seconds": "error",
    "claim-gate": "error",
    "claim-fact": "error",
    "claim-link": "error",
    "claim-unverified": "warning",
    "no-runs": "warning",
    "run-missing": "error",
    "run-altered": "error",
    "run-newer": "error",
    "run-left-out": "error",
    "run-untracked": "error",
    "review-unstated": "error",
    "review-stale": "warning",
    "fill-left": "error",
    "field-missing": "error",
    "field-repeated": "error",
    "section-missing": "error",
    "home-path": "error",
    "credential": "error",
    "private-name": "error",
    "promotional": "warning",
    "failure-unmentioned": "warning",
}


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
    calls: tuple[tuple[str, int], ...] = ()
    """The calls that it speaks of, each as its run's ID and its number there, counted from 1."""
    approximate: bool = False
    fact: str | None = None
    """Names the fact that it was held against. Claims of one fact have the same."""


def plain_number(number: float) -> float:
    """Whole numbers as integers, so that JSON says 12 and not 12.0."""
    return int(number) if number == int(number) else number


@dataclass(frozen=True, kw_only=True)
class ReportFinding:
    rule: str
    line: int
    message: str
    severity: Severity = "error"
    claim: str | None = None
    """The report's words, where the finding sets them against a log."""
    logged: str | None = None
    runs: tuple[str, ...] = ()

    def in_file(self, path: Path) -> Problem:
        return Problem(path, self.line, self.rule, self.message, self.severity)


def finding(
    rule: str,
    line: int,
    message: str,
    claim: str | None = None,
    logged: str | None = None,
    runs: tuple[str, ...] = (),
) -> ReportFinding:
    """A finding of the rule's own severity."""
    return ReportFinding(
        rule=rule,
        line=line,
        message=message,
        severity=RULES[rule],
        claim=claim,
        logged=logged,
        runs=runs,
    )


def against_the_log(
    rule: str, line: int, claim: str, logged: str, runs: tuple[str, ...]
) -> ReportFinding:
    claim = " ".join(claim.split())
    message = f'the report says "{claim}"; the runs show {logged}'
    return finding(
        rule, line, f"{message} ({', '.join(runs)})" if runs else message, claim, logged, runs
    )


@dataclass(frozen=True)
class CheckedReport:
    report: Report
    runs: tuple[Run, ...]
    """The runs that it rests on."""
    claims: tuple[Claim, ...]
    findings: tuple[ReportFinding, ...]
    """Every contradicted claim has an error among these."""
    copies: tuple[CitedRun, ...] = ()
    """The sound copies of the runs that it cites, wherever they lie."""

    @property
    def errors(self) -> list[ReportFinding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    def passes(self, strict: bool = False) -> bool:
        return not (self.findings if strict else self.errors)
