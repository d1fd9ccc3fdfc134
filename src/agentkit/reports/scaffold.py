"""A new field report, with all that the logs know already filled in."""

import re
from collections import Counter
from datetime import date
from pathlib import Path

from agentkit.calls.collecting import collect_recorded
from agentkit.errors import AgentkitError
from agentkit.files import write_atomically
from agentkit.project.project import Project
from agentkit.rendering import render
from agentkit.runs.calls import CallsRun
from agentkit.runs.cited import CitedRuns
from agentkit.runs.identity import current_session
from agentkit.runs.receipt import Receipt
from agentkit.runs.redaction import Disclosure
from agentkit.runs.store import Store


def new_report(project: Project, slug: str) -> Path:
    if not re.fullmatch(r"(?=.{1,60}$)[a-z0-9]+(-[a-z0-9]+)*", slug):
        raise AgentkitError(
            f"`{slug}` cannot be a slug", "Use up to 60 lowercase letters, digits and hyphens."
        )
    path = project.reports_folder / f"{date.today()}-{slug}.md"
    if path.exists():
        raise AgentkitError(f"{path} exists already", "Choose another slug.")
    store = Store(project.checkout)
    collect_recorded(store)
    session = current_session()
    cited = CitedRuns(project.reports_folder)
    runs = [
        cited.cite(store, run.id, Disclosure()).run
        for run in (*store.runs(CallsRun), *store.runs(Receipt))
        if run.session == session or (session is None and not store.is_cited(run.id))
    ]
    calls = [run for run in runs if isinstance(run, CallsRun)]
    text = render(
        "report.md.j2",
        project.template_overrides,
        name=path.name,
        date=date.today(),
        repository=project.checkout.name(),
        harness=next((f"{run.client} {run.client_version}" for run in calls), "not recorded"),
        tools=Counter(call.tool for run in calls for call in run.log).most_common(),
        runs=runs,
    )
    write_atomically(path, text.encode())
    return path
