"""Small field records, declared inline, and a reader for the pages made from them."""

from datetime import UTC, datetime, timedelta
from html.parser import HTMLParser
from typing import NamedTuple

from agentkit.project.project import open_project
from agentkit.runs.benchmark import Attempt, BenchmarkRun
from agentkit.runs.calls import Call, CallsRun
from agentkit.runs.cited import CitedRuns
from agentkit.runs.receipt import Receipt
from agentkit.site.building import Watcher, draft_site
from tests.support.repository import Repository

START = datetime(2026, 3, 1, 9, tzinfo=UTC)
CALLS, GATE = "calls-20260301-090000-00000a", "gate-20260301-091000-00000b"
SOURCES = "ab" * 32

_REPORT = """\
# {date}: {title}

+  **Date**: {date}.
+  **Harness**: {harness}.
+  **Model**: {model}.
+  **Effort**: not recorded.
+  **Repository**: {repository}.
+  **Issue or pull request**: none.
+  **Tools called**: {tools}.

{prose}

+  **Tools used**.  See above.
+  **What worked**.  The loop.
+  **What was awkward or missing**.  Little.
+  **Command line comparison**.  Alike.
"""
PROSE_LINE = 11


def call(tool="check_file", outcome="ok", at=0, seconds=1.0, **fields):
    started = None if at is None else START + timedelta(seconds=at)
    return Call(key=f"{at}", tool=tool, outcome=outcome, started=started, seconds=seconds, **fields)


def calls_run(*log, id=CALLS, session="one", **fields):
    return CallsRun(id=id, started=START, session=session, log=log, **fields)


def receipt(verdict="green", id=GATE, minute=10, **fields):
    usual = {
        "acceptance": True,
        "command": "make check",
        "exit_code": 0 if verdict == "green" else 2,
        "session": "one",
        "sources": SOURCES,
    }
    started = START + timedelta(minutes=minute)
    return Receipt(id=id, started=started, verdict=verdict, **usual | fields)


def benchmark(id, *attempts, **fields):
    attempts = attempts or (Attempt(obligation="a", tier="routine", solved=True, status="solved"),)
    return BenchmarkRun(id=id, started=START, harness="proof-search", attempts=attempts, **fields)


class Record(Repository):
    def cite(self, *runs):
        for run in runs:
            CitedRuns(self.root / "reports").add(run)

    def report(self, prose="Nothing.", runs=(), name="2026-03-01-one", **fields):
        usual = {"title": "A session", "repository": "acme/proofs", "tools": "none"}
        usual |= {"harness": "not recorded", "model": "not recorded"}
        text = _REPORT.format(date=name[:10], prose=prose, **usual | fields)
        if runs:
            self.cite(*runs)
            cited = ", ".join(f"`{run.id}`" for run in runs)
            text += f"+  **Evidence**.  {cited}.  Sources {SOURCES[:12]} as of "
            text += "2026-03-01 10:00:00 UTC.\n"
        self.write({f"reports/{name}.md": text})

    def adr(self, digits, text="", status="Accepted — 2026-02-01.", folder="docs/adr"):
        heading = f"# ADR-{digits}: Choice {digits}\n\n## Status\n\n{status}\n\n"
        self.write({f"{folder}/{digits}-choice.md": f"{heading}## Decision\n\n{text}\n"})

    def draft(self):
        return Drafted(self.root)


class Drafted(Watcher):
    """The generated pages, by name, with the warnings that came with them."""

    def __init__(self, root):
        self.warnings = []
        self.draft = draft_site(open_project(root), self)
        self.names = set(self.draft.pages)

    def warning(self, problem):
        self.warnings.append(problem)

    def __getitem__(self, name):
        return parse(self.draft.pages[name.removeprefix("site:").partition("#")[0]].body)


class Element(NamedTuple):
    tag: str
    attributes: dict
    children: list

    @property
    def text(self):
        return "".join(each if isinstance(each, str) else each.text for each in self.children)

    @property
    def words(self):
        return " ".join(self.text.split())

    @property
    def links(self):
        """The text and the address of each link, but for the marks of claims."""
        links = [(link.words, link.attributes["href"]) for link in self.all("a")]
        return [(text, href) for text, href in links if "#claim-" not in href]

    def all(self, wanted="*"):
        """The descendants with this `tag`, `.class` or `#id`."""
        found = []
        for child in (each for each in self.children if isinstance(each, Element)):
            classes = [f".{name}" for name in child.attributes.get("class", "").split()]
            if wanted in ("*", child.tag, f"#{child.attributes.get('id')}", *classes):
                found.append(child)
            found += child.all(wanted)
        return found

    def one(self, wanted):
        [found] = self.all(wanted)
        return found

    def row(self, label):
        """The first table row that starts with the label."""
        return next(row for row in self.all("tr") if row.cells[0] == label)

    @property
    def cells(self):
        return [each.words for each in self.children if isinstance(each, Element)]


class _Parser(HTMLParser):
    """Strict: every tag has to be closed, and in order."""

    def __init__(self):
        super().__init__()
        self.open = [Element("", {}, [])]

    def handle_starttag(self, tag, attributes):
        assert tag != "a" or "a" not in [each.tag for each in self.open], "a link within a link"
        element = Element(tag, dict(attributes), [])
        self.open[-1].children.append(element)
        if tag not in ("br", "hr", "link"):
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


def parse(html):
    parser = _Parser()
    parser.feed(html)
    parser.close()
    [root] = parser.open
    return root
