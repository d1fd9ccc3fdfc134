"""Printing the facts of runs, as links for a report."""

from collections.abc import Sequence
from pathlib import Path

from agentkit.cli.output import say_json
from agentkit.errors import AgentkitError
from agentkit.project.project import Project
from agentkit.reports.citations import REFRESH, cited_runs
from agentkit.reports.discovery import report_paths
from agentkit.reports.document import read_report
from agentkit.reports.facts.links import link_to
from agentkit.reports.facts.listing import list_facts
from agentkit.reports.notes import read_notes
from agentkit.reports.privacy import disclosure_of
from agentkit.runs.cited import CitedRuns
from agentkit.runs.kinds import Run
from agentkit.runs.store import Store
from agentkit.terminal import counted, say, warn


def runs_to_list(project: Project, path: Path | None, run_ids: Sequence[str]) -> Sequence[Run]:
    """Those named, as a report would cite them; or else the report's."""
    if run_ids:
        store, cited = Store(project.checkout), CitedRuns(project.reports_folder)
        return [
            copy.run
            if (copy := cited.find(run_id))
            else store.load(run_id).redacted(disclosure_of(project))
            for run_id in dict.fromkeys(run_ids)
        ]
    written = [*read_notes(project.checkout)] or report_paths(project.reports_folder)
    if not (path := path or next((each for each in reversed(written) if each.is_file()), None)):
        raise AgentkitError(
            "there is no report yet",
            "Start one with `agentkit report new`, or name runs with --run.",
        )
    report = read_report(path)
    runs, findings = cited_runs(report, report.copies())
    for finding in findings:
        warn(str(finding.in_file(path)))
    if not runs:
        raise AgentkitError(f"{path} cites no runs", f"{REFRESH} adds them, and --run names one.")
    return runs


def show_facts(runs: Sequence[Run], everything: bool, as_json: bool) -> None:
    stated = [
        each for each in list_facts(runs) if not each.is_summed and each.fact.value != frozenset()
    ]
    shown = [each for each in stated if everything or not each.fact.is_detail]
    if as_json:
        facts = [
            {
                "runs": each.runs,
                "key": each.fact.key,
                "value": sorted(value)
                if isinstance(value := each.fact.value, frozenset)
                else value,
                "text": each.fact.describe(),
                "link": link_to(each),
            }
            for each in stated
        ]
        say_json({"facts": facts})
        return
    heading = None
    for each in shown:
        if heading != (heading := ", ".join(each.runs)):
            say(heading)
        say(f"  {link_to(each)}")
    if hidden := len(stated) - len(shown):
        say(f"--all adds {counted(hidden, 'detail')}, such as each call's outcome and time.")
