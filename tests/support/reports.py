"""Runs and reports, declared inline, and `agentkit report` run in this process."""

import json
from datetime import timedelta
from pathlib import Path

from agentkit.cli.main import run
from agentkit.project.project import open_project
from agentkit.reports.claims.facts import Facts
from agentkit.reports.claims.judging import judge
from agentkit.reports.claims.prose import prose_statements
from agentkit.reports.claims.scope import Placed, among_the_others
from agentkit.reports.claims.sentence import Context
from agentkit.reports.markdown import blocks, parser
from agentkit.runs.calls import Call, CallsRun
from agentkit.runs.identity import new_run_id, now
from agentkit.runs.receipt import Receipt
from agentkit.runs.store import Store
from agentkit.sources.snapshot import working_snapshot
from tests.support.repository import Result

SESSION = "session-1"
SOURCES = "5" * 64
ANSWERS = {
    "Issue or pull request": "none.",
    "Tools used": "The usual ones.",
    "What worked": "The diagnostics named the line.",
    "What was awkward or missing": "Long messages were cut.",
    "Command line comparison": "About even.",
}


def calls(tool, count=1, outcome="ok", seconds=2.0, **fields):
    fields = {"server": "agda", "seen_by": ("recorder",), **fields}
    return [
        Call(key=new_run_id("key", now()), tool=tool, outcome=outcome, seconds=seconds, **fields)
        for _ in range(count)
    ]


def calls_run(log, **fields):
    started = fields.pop("started", now() - timedelta(hours=1))
    fields = {"session": SESSION, **fields}
    return CallsRun(id=new_run_id("calls", started), started=started, log=tuple(log), **fields)


def receipt(verdict="green", minutes_ago=5, **fields):
    started = now() - timedelta(minutes=minutes_ago)
    defaults = {
        "session": SESSION,
        "acceptance": True,
        "gate": "check",
        "command": "make check",
        "sources": SOURCES,
        "seconds": 0.0,
        "exit_code": 2 if verdict == "red" else 0,
    }
    return Receipt(
        id=new_run_id("gate", started), started=started, verdict=verdict, **defaults | fields
    )


def judged(markdown, *runs, lists_tools=False):
    """Each statement of the paragraph, with its status against the runs."""
    facts = Facts(runs, lambda: SOURCES)
    text = next(blocks(parser().parse(markdown))).text
    statements = prose_statements(text, Context(facts.vocabulary(), lists_tools))
    statements = among_the_others([Placed(each, 0, 0) for each in statements])
    return [(statement, judge(statement, facts).status) for statement in statements]


def filled(scaffold, **answers):
    """The scaffold with every FILL answered. `Tools_used="…"` answers that bullet."""
    answers = ANSWERS | {label.replace("_", " "): text for label, text in answers.items()}
    lines, skipping = [], False
    for line in scaffold.split("\n"):
        if skipping and line.startswith(("   ", "Name no")):
            continue
        opening, skipping, _ = line.partition("FILL")
        label = opening.split("**")[1] if "**" in opening else None
        lines.append(opening + answers.get(label, "A lemma was proved.") if skipping else line)
    return "\n".join(lines)


class Desk:
    """A repository, as the current folder of an agent's session."""

    def __init__(self, repo, capsys):
        self.repo, self._capsys = repo, capsys

    @property
    def sources(self):
        return working_snapshot(open_project()).sources

    def store(self, *runs):
        store = Store(open_project().checkout)
        for each in runs:
            store.save(each)
        return runs[0]

    def report(self, *arguments, expect=0):
        code = run(["report", *map(str, arguments)])
        result = Result(arguments, code, *self._capsys.readouterr())
        assert expect in (None, code), result.output
        return result

    def write(self, *options, slug="lemma", **answers):
        """A new report with every FILL answered."""
        path = Path(self.report("new", slug, *options, "--json").json["path"])
        path.write_text(filled(path.read_text(), **answers))
        return path

    def check(self, *arguments):
        (checked,) = json.loads(self.report("check", *arguments, "--json", expect=None).stdout)[
            "reports"
        ]
        return checked

    def rules(self, *arguments):
        return [finding["rule"] for finding in self.check(*arguments)["findings"]]


def edit(path, old, new):
    text = path.read_bytes().decode()
    assert old in text
    path.write_bytes(text.replace(old, new, 1).encode())
