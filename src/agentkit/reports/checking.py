"""Checking reports against the runs that they cite."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from agentkit.project.project import Project
from agentkit.reports.citations import cited_runs, untracked_findings
from agentkit.reports.claims.facts import Facts
from agentkit.reports.claims.reading import read_claims
from agentkit.reports.document import Report, read_report
from agentkit.reports.facts.declarations import is_undeclared
from agentkit.reports.facts.links import with_bound_claims
from agentkit.reports.form import form_findings
from agentkit.reports.identity import identity_findings
from agentkit.reports.omissions import LocalRuns, unmentioned_failures
from agentkit.reports.privacy import as_written, privacy_findings, private_name_pattern
from agentkit.reports.results import CheckedReport, Claim, ReportFinding, against_the_log, finding
from agentkit.reports.review_note import review_findings
from agentkit.runs.cited import CitedRuns
from agentkit.runs.kinds import Run
from agentkit.terminal import counted


def check_reports(
    project: Project,
    paths: Sequence[Path],
    run_ids: Sequence[str] = (),
    *,
    local: bool = True,
    tracked: bool = False,
) -> list[CheckedReport]:
    """Check each report against the runs that it cites, or else against `run_ids`.

    Without `local` the local store is not read, so the result is that of a fresh clone.
    With `tracked`, a cited run that git does not track is an error.
    """
    checker = _Checker(project, run_ids, local, tracked)
    return [checker.check(read_report(path)) for path in paths]


class _Checker:
    """Holds what is read once for all the reports."""

    def __init__(
        self, project: Project, run_ids: Sequence[str], local: bool, tracked: bool
    ) -> None:
        self.project = project
        self.run_ids = tuple(dict.fromkeys(run_ids))
        self.local = local
        self.tracked = tracked
        self.private_name = private_name_pattern(project)
        self._copies: dict[Path, CitedRuns] = {}

    @cached_property
    def local_runs(self) -> LocalRuns:
        return LocalRuns(self.project.checkout)

    @cached_property
    def working_sources(self) -> str | None:
        # Imported late, as only a report with no stamp needs it.
        from agentkit.sources.snapshot import working_snapshot

        snapshot = working_snapshot(self.project)
        return snapshot.sources if snapshot else None

    def check(self, report: Report) -> CheckedReport:
        copies = report.copies()
        if report.carried is None:
            copies = self._copies.setdefault(copies.folder, copies)
        cited, findings = cited_runs(report, copies)
        runs = [self._given_run(run_id, copies) for run_id in self.run_ids] or cited
        facts = Facts(
            runs, lambda: self._final_sources(report), lambda name: self._is_declared(report, name)
        )
        # With a cited run unreadable, the counts are too low through no fault of the author.
        facts.incomplete |= not self.run_ids and len(cited) < len(report.cited)
        in_header, in_prose = read_claims(report, facts)
        in_prose = with_bound_claims(report, in_prose, facts)
        if runs:
            findings += _claim_findings(in_header, in_prose)
            findings += identity_findings(report, facts.runs)
            findings += unmentioned_failures(report, in_prose, facts)
        elif not report.cited:
            claims = counted(len(in_header) + len(in_prose), "claim")
            message = (
                f"the report cites no runs, which leaves {claims} unverified; name them with --run"
            )
            findings.append(finding("no-runs", 1, message))
        if self.local and not self.run_ids:
            findings += self.local_runs.left_out(report, cited)
        if self.tracked:
            findings += untracked_findings(report, copies)
        findings += review_findings(report, cited)
        findings += form_findings(report)
        findings += privacy_findings(report, cited, self._private_name(report))
        findings = sorted(dict.fromkeys(findings), key=lambda each: each.line)
        sound = tuple(filter(None, (copies.find(run.id) for run in cited)))
        return CheckedReport(report, tuple(runs), (*in_header, *in_prose), tuple(findings), sound)

    def _private_name(self, report: Report) -> re.Pattern[str] | None:
        return self.private_name or private_name_pattern(as_written(self.project, report))

    def _given_run(self, run_id: str, copies: CitedRuns) -> Run:
        copy = copies.find(run_id)
        return copy.run if copy else self.local_runs.store.load(run_id)

    def _is_declared(self, report: Report, name: str) -> bool | None:
        """None unless the report's final sources are at hand, and they settle it."""
        if not self.local or not is_undeclared(self.project, name):
            return None
        final = self._final_sources(report)
        return False if final and (self.working_sources or "").startswith(final) else None

    def _final_sources(self, report: Report) -> str | None:
        if report.stamp:
            return report.stamp.sources
        return self.working_sources if self.local else None


def _claim_findings(
    in_header: Sequence[Claim], in_prose: Sequence[Claim]
) -> Iterator[ReportFinding]:
    for claims, rule in ((in_header, "header-count"), (in_prose, None)):
        for claim in claims:
            if claim.status != "supported":
                wrong = rule or f"claim-{claim.kind}".replace("successes", "failures")
                yield against_the_log(
                    wrong if claim.status == "contradicted" else "claim-unverified",
                    claim.line,
                    claim.text,
                    claim.logged,
                    claim.runs,
                )
