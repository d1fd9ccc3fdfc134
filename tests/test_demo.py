from pathlib import Path

import pytest

from tests.support.repository import Repository


def test_the_demo_runs_the_whole_loop(tmp_path, each_agda):
    output = Repository(tmp_path).agentkit("demo", "demo").stdout
    demo = Repository(tmp_path / "demo")

    assert "scripted" in output.splitlines()[0]
    runs = demo.agentkit("runs", "list", "--json").json["runs"]
    assert all(run["scripted"] for run in runs)
    [calls] = [run for run in runs if run["kind"] == "calls"]
    assert calls["calls"] == {"check_file": 2, "check_project": 1}
    assert (calls["outcomes"]["ok"], calls["outcomes"]["rejected"]) == (2, 1)
    gates = [(run["verdict"], run["exit_code"]) for run in runs if run["kind"] == "gate"]
    assert gates.count(("red", 2)) == 2
    assert gates[-1] == ("green", 0)
    assert demo.git("log", "--format=%s").count("Prove +-comm") == 1
    assert "Peano.Addition.+-suc : " in output
    [proof] = [run for run in runs if run["kind"] == "proof"]
    assert proof["solved"] == 1 and proof["applied"]
    reviews = [run["counts"] for run in runs if run["kind"] == "review"]
    assert [(each["statement"], each["added"]) for each in reviews] == [(1, 1), (0, 1)]

    index = Path(output.splitlines()[-1])
    [page] = index.parent.glob("reports/*commutativity.html")
    assert f'runs/{calls["id"]}.html"' in page.read_text()
    assert f'runs/{proof["id"]}.html"' in page.read_text()
    assert '001-builtins-only.html"' in page.read_text()
    replay = (index.parent / f"runs/{calls['id']}.html").read_text()
    assert "Addition.lagda.md" in replay and "Withheld" not in replay


@pytest.mark.slow
def test_the_demo_leaves_a_folder_in_use_alone(repo):
    repo.write({"mine/notes.txt": "keep"})
    result = repo.agentkit("demo", "mine", expect=2)
    assert "not an empty folder" in result.stderr
    assert [path.name for path in (repo.root / "mine").iterdir()] == ["notes.txt"]
