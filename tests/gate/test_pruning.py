from datetime import timedelta

import pytest
from msgspec import structs

from agentkit.project.checkout import find_checkout
from agentkit.runs.store import Store
from tests.support.gates import settings
from tests.support.installing import cli, init, uninstall
from tests.support.repository import Repository

pytestmark = pytest.mark.slow


@pytest.fixture
def project(tmp_path):
    commands = {"check": f"! test -e {tmp_path}/flaky", "other": "true"}
    return Repository.create(tmp_path / "project", settings(commands=commands))


def gated(project, text=None, name="check", expect=0):
    if text:
        project.write({"proof": text})
        project.commit(text)
    return cli(project, "gate", name, "--json", expect=expect).json["id"]


def stored(project):
    return {run["id"] for run in cli(project, "runs", "list", "--json").json["runs"]}


def test_the_newest_the_cited_and_each_heads_receipts_stay(project):
    init(project, "--hook", "none", "--agent", "claude")
    old, cited, repeated = gated(project, "1"), gated(project, "2"), gated(project, "3")
    of_branch, of_other_gate = gated(project), gated(project, name="other")
    project.git("branch", "topic")
    cli(project, "runs", "cite", cited)
    recent, head = gated(project, "4"), gated(project, "5")
    everything = stored(project)

    planned = cli(project, "runs", "prune", "--keep", "2", "--dry-run", "--json").json
    assert (set(planned["removed"]), stored(project)) == ({old, repeated}, everything)
    assert "Removed 3 runs" in cli(project, "runs", "prune", "--keep", "0").stdout
    assert stored(project) == {cited, of_branch, of_other_gate, head}
    assert not (project.root / f".git/agentkit/logs/{recent}.log").exists()
    cli(project, "verify", "topic", "--gate", "other")
    assert cli(project, "gate", "--staged", "--json").json["reused"]
    uninstall(project)
    assert not (project.root / "CLAUDE.md").exists()


def test_a_failure_stays_while_the_green_that_it_overruled_does(project, tmp_path):
    green = gated(project, "1")
    (tmp_path / "flaky").touch()
    store = Store(find_checkout(project.root))
    red = store.load(gated(project, expect=1))
    store.save(structs.replace(red, started=red.started - timedelta(hours=1)))
    project.write({"proof": "2"})
    project.commit("Later")
    assert cli(project, "runs", "prune", "--keep", "1", "--json").json["kept"] == {
        green: "newest",
        red.id: "overrules a green",
    }
    assert cli(project, "runs", "prune", "--keep", "0", "--json").json["removed"] == [green, red.id]


def test_a_run_that_cannot_be_read_is_left_alone(project):
    gated(project)
    newer = project.root / ".git/agentkit/runs/later.json"
    newer.write_text('{"version": 99}')
    assert "skipped" in cli(project, "runs", "prune", "--keep", "0").stderr
    assert newer.exists()


def test_the_files_beside_a_run_go_with_it(project, tmp_path):
    old, head = gated(project, "1"), gated(project, "2")
    Repository(tmp_path).write({"outside/kept": ""})
    files = Repository(project.root / ".git/agentkit/files")
    files.write({f"{run}/attempt/Final.agda": "x" * 10**5 for run in (old, head)})
    (files.root / old / "link").symlink_to(tmp_path / "outside")
    planned = cli(project, "runs", "prune", "--keep", "0", "--dry-run", "--json").json
    assert 10**5 < planned["bytes_freed"] < 2 * 10**5 and (files.root / old).exists()
    assert cli(project, "runs", "prune", "--keep", "0", "--json").json["removed"] == [old]
    assert [each.name for each in files.root.iterdir()] == [head]
    assert (tmp_path / "outside/kept").exists()
