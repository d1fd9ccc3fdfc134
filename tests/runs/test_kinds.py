"""A new kind of run needs only its record, its place in the table and its template."""

import json
import sys
from pathlib import Path

import pytest

from agentkit.errors import FileError, NewerFormatError
from agentkit.project.checkout import find_checkout
from agentkit.resources import shipped
from agentkit.runs.cited import CitedRuns
from agentkit.runs.identity import new_run_id, now
from agentkit.runs.kinds import KINDS, kind_of_id
from agentkit.runs.record import Record
from agentkit.runs.store import Store
from tests.support import toy_kind
from tests.support.record import benchmark, receipt
from tests.support.reports import filled

TOY = toy_kind.ToyRun(id=new_run_id("toy", now()), started=now(), module="Secret.Plan", pieces=7)
TEMPLATE = """{% extends "site/run.html.j2" %}
{% block evidence %}<p>A toy of {{ run.module }}</p>{% endblock %}
"""


def later_release(repo, *arguments, expect=0):
    return repo.run(sys.executable, toy_kind.__file__, *arguments, expect=expect)


def report_on_the_toy(repo):
    Store(find_checkout(repo.root)).save(TOY)
    path = Path(
        later_release(repo, "report", "new", "toys", "--run", TOY.id, "--json").json["path"]
    )
    path.write_text(filled(path.read_text()))
    return path


@pytest.mark.parametrize(("name", "kind"), KINDS.items())
def test_each_kind_is_complete(name, kind):
    assert kind.title
    assert kind.headline is not Record.headline
    assert kind.redacted is not Record.redacted
    assert kind_of_id(new_run_id(name, now())) is kind
    assert (shipped("templates") / f"site/{name}.html.j2").is_file()


@pytest.mark.slow
def test_a_new_kind_is_stored_cited_reported_and_shown(repo, tmp_path):
    repo.write({"agentkit.yaml": "templates: own\n", "own/site/toy.html.j2": TEMPLATE})
    report = report_on_the_toy(repo)
    assert f"`{TOY.id}` (digest " in " ".join(report.read_text().split())
    assert "<7> pieces" in later_release(repo, "runs", "list", "--kind", "toy").stdout
    shown = later_release(repo, "runs", "show", TOY.id).stdout
    assert shown == f"{TOY.id}: <7> pieces\nmodule  Secret.Plan\n"
    assert later_release(repo, "report", "check", "--json").json["reports"][0]["runs"] == [TOY.id]

    later_release(repo, "site", "build", "--markdown", tmp_path / "out")
    pages = {
        str(path.parent.relative_to(tmp_path / "out")): path.read_text()
        for path in (tmp_path / "out").rglob("index.md")
    }
    assert "A toy of Secret.Plan" in pages[f"runs/{TOY.id}"]
    assert "Toy runs" in pages["runs"]
    assert "&lt;7&gt; pieces" in pages["lists/kinds/toy"]
    assert f"runs/{TOY.id}/index.html" in pages[f"reports/{report.stem}"]
    assert "lists/kinds/benchmark" not in pages


@pytest.mark.slow
def test_a_private_project_keeps_a_new_kinds_names_to_itself(repo, tmp_path):
    Store(find_checkout(repo.root)).save(TOY)
    later_release(repo, "runs", "cite", TOY.id)
    settings = "templates: own\nreports: {visibility: private}\n"
    repo.write({"agentkit.yaml": settings, "own/site/toy.html.j2": TEMPLATE})
    build = ("site", "build", "--markdown", tmp_path / "out")
    assert "private-name" in later_release(repo, *build, expect=1).stderr
    (repo.root / f"reports/runs/{TOY.id}.json").unlink()
    later_release(repo, "runs", "cite", TOY.id)
    assert "Secret" not in repo.read(f"reports/runs/{TOY.id}.json")
    later_release(repo, *build)


@pytest.mark.slow
def test_a_kind_from_a_newer_release_asks_for_an_upgrade_everywhere(repo, tmp_path):
    report = report_on_the_toy(repo)
    for code, *command in (
        (0, "runs", "list"),
        (2, "runs", "show", TOY.id),
        (2, "runs", "cite", TOY.id),
        (1, "verify"),
        (1, "report", "check"),
        (2, "report", "refresh", report),
        (1, "site", "build", "--markdown", tmp_path / "out"),
    ):
        output = repo.agentkit(*command, expect=code).output.replace(str(tmp_path), "")
        assert "`toy` are newer than this agentkit" in output, command
        assert "Upgrade agentkit." in output, command
        for word in ("damaged", "altered", "restore", "missing"):
            assert word not in output.lower(), command
    # As in a clone, which has only the cited copy.
    (Store(find_checkout(repo.root)).folder("runs") / f"{TOY.id}.json").unlink()
    assert "Upgrade agentkit." in repo.agentkit("verify", expect=1).stderr


def test_a_newer_run_is_named_once_whether_stored_or_cited(repo, capsys):
    store, cited = Store(find_checkout(repo.root)), CitedRuns(repo.root / "reports")
    store.save(TOY)
    assert [*store.runs(Record), *store.runs(Record)] == []
    assert capsys.readouterr().err.count("Upgrade agentkit.") == 1
    cited.add(TOY)
    cited.add(receipt())
    assert list(cited.runs(Record)) == [receipt()]
    assert capsys.readouterr().err.count("Upgrade agentkit.") == 1


@pytest.mark.parametrize("kind", [None, "", 3, ["gate"], "two\nlines"])
def test_a_run_without_a_kind_is_damaged_and_not_newer(repo, kind):
    store = Store(find_checkout(repo.root))
    (store.folder("runs") / "odd.json").write_text(json.dumps({"version": 1, "kind": kind}))
    with pytest.raises(FileError, match="it has no kind") as raised:
        store.load("odd")
    assert not isinstance(raised.value, NewerFormatError)


def test_an_imported_id_may_look_like_a_later_kinds(repo, monkeypatch):
    store, run = Store(find_checkout(repo.root)), benchmark(TOY.id)
    store.save(run)
    monkeypatch.setitem(KINDS, "toy", toy_kind.ToyRun)
    assert list(store.runs(type(run))) == [run]
