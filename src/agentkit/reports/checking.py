"""Checking reports against the runs that they cite."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from agentkit.errors import FileError
from agentkit.project.project import Project
from agentkit.reports.document import Report, read_report
from agentkit.reports.markdown import Place
from agentkit.reports.results import CheckedReport, Claim, ReportFinding, Status
from agentkit.runs.calls import CallsRun
from agentkit.runs.cited import CitedRuns
from agentkit.runs.encoding import Run
from agentkit.terminal import counted


def check_reports(project: Project, paths: Sequence[Path]) -> list[CheckedReport]:
    return [_check(read_report(path), CitedRuns(path.parent)) for path in paths]


def _check(report: Report, cited: CitedRuns) -> CheckedReport:
    runs: list[Run] = []
    findings = [
        ReportFinding(rule="fill-left", line=block.line, message="FILL is left for you to write")
        for block in report.blocks
        if re.search(r"(?<![\w`])FILL\b", block.text)
    ]
    for run_id in report.cited:
        try:
            copy = cited.find(run_id)
        except FileError as error:
            findings.append(ReportFinding(rule="run-altered", line=1, message=error.cause))
            continue
        if copy:
            runs.append(copy.run)
        else:
            findings.append(ReportFinding(rule="run-missing", line=1, message=f"no run {run_id}"))
    claims = tuple(_header_claims(report, [run for run in runs if isinstance(run, CallsRun)]))
    findings += [
        ReportFinding(
            rule="header-count",
            line=claim.line,
            message=f"the header says `{claim.text}`; the log shows {claim.logged}",
        )
        for claim in claims
        if claim.status == "contradicted"
    ]
    return CheckedReport(report, tuple(runs), claims, tuple(findings))


def _header_claims(report: Report, runs: list[CallsRun]) -> Iterator[Claim]:
    if "Tools called" not in report.header:
        return
    block = report.header["Tools called"].block
    logged = Counter(call.tool for run in runs for call in run.log)
    stated = {match[1]: match for match in re.finditer(r"(\w+)\s+(\d+)", block.text)}
    for tool in {**stated, **logged}:
        match = stated.get(tool)
        count = int(match[2]) if match else 0
        start, end = match.span() if match else (0, len(block.text))
        status: Status = "supported" if count == logged[tool] else "contradicted"
        yield Claim(
            line=block.line_at(start),
            text=block.text[start:end],
            place=Place(block.index, start, end),
            tool=tool,
            kind="calls",
            low=count,
            high=count,
            status=status if runs else "unverified",
            logged=counted(logged[tool], f"{tool} call"),
            runs=tuple(run.id for run in runs),
        )
