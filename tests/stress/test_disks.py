import pytest

from tests.support.faults import RECORD, on_a_small_disk, requests, with_read_only_git
from tests.support.transcripts import CHECK, Session, write_log

pytestmark = pytest.mark.slow

SESSION = {"AGENTKIT_SESSION": "session-one"}


@pytest.mark.parametrize("room", [0, 8 * 1024, 24 * 1024])
def test_a_full_disk_loses_nothing_that_was_stored(project, tmp_path, room):
    log = write_log(tmp_path / "log.jsonl", Session([CHECK] * 200, name="other").claude())
    with on_a_small_disk(project) as copy:
        green = copy.agentkit("gate", "--json", env=SESSION).json["id"]

        def when_full(*arguments, allowed, **options):
            copy.fill(room)
            result = copy.agentkit(*arguments, expect=None, env=SESSION, **options)
            assert result.returncode in allowed, result.output
            assert "a bug in agentkit" not in result.output
            return result

        relayed = when_full(*RECORD, stdin=requests(300), allowed=[0])
        assert len(relayed.stdout.splitlines()) == 300
        when_full("gate", allowed=[0, 125])
        when_full("runs", "import", log, allowed=[0, 2])
        when_full("runs", "list", allowed=[0, 2])
        when_full("init", "--yes", allowed=[2])
        assert copy.git("--no-optional-locks", "status", "--porcelain") == ""
        when_full("site", "build", allowed=[2])
        when_full("report", "new", "full", allowed=[0, 2])

        copy.free()
        copy.agentkit("runs", "import", log)
        listed = copy.agentkit("runs", "list", "--json")
        assert listed.stderr == ""
        runs = {run["id"]: run for run in listed.json["runs"]}
        assert runs[green]["verdict"] == "green"
        counts = [run for run in runs.values() if run["kind"] == "calls"]
        assert [run["calls"] for run in counts if run["session"] == "other"] == [
            {"check_file": 200}
        ]
        for run in (run for run in counts if run["session"] != "other"):
            assert run["incomplete"] or run["calls"] == {"check_file": 300}
        copy.agentkit("report", "new", "later", env=SESSION)
        assert copy.git("diff", "--stat") == ""


def test_with_a_read_only_git_folder_the_loop_works_and_its_runs_are_kept(project):
    worktree = project.add_worktree("sandboxed")
    with with_read_only_git(worktree) as sandbox:
        sandbox.run("touch", project.root / ".git/probe", expect=1)
        sandbox.agentkit(*RECORD, stdin=requests(3), env=SESSION)
        receipt = sandbox.agentkit("gate", "--json", env=SESSION).json
        assert sandbox.agentkit("gate", "--staged", "--json").json["reused"]
        assert sandbox.git("status", "--porcelain") == ""
        report = sandbox.agentkit("report", "new", "boxed", "--json", env=SESSION).json["path"]
        assert "check_file 3" in worktree.read(report)
        assert "a bug" not in sandbox.agentkit("init", "--yes", expect=2).stderr
        assert sandbox.git("status", "--porcelain") == "?? reports/"

    project.agentkit("runs", "list")
    project.git("worktree", "remove", "--force", worktree.root)
    runs = project.agentkit("runs", "list", "--json").json["runs"]
    assert [run.get("calls") or run["id"] for run in runs] == [{"check_file": 3}, receipt["id"]]
    assert project.read(runs[1]["log"]) == ""
