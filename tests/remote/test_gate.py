"""The gate on another machine: its receipt says no more than was seen."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from agentkit.gate.control import Control
from agentkit.gate.exit_codes import exit_status
from agentkit.gate.request import Request, judge
from agentkit.gate.reuse.lookup import gate_state
from agentkit.gate.summary import summarise
from agentkit.project.project import open_project
from agentkit.runs.redaction import Disclosure
from tests.support.programs import require
from tests.support.served import is_gone, wait_for

# One child leaves the process group, and one will not stop when asked.
LINGERING = (
    "timeout 600 sleep 600 & echo $! >>pids.log; (trap '' TERM; exec sleep 600) & "
    "echo $! >>pids.log; wait"
)
GOOD = "module A where\nimport B\n"


@pytest.fixture
def gate(repo, far):
    def gate(command=None, profile="agda", patience=30, control=None, **request):
        if command:
            settings = f"gate:\n  profile: {profile}\n  commands:\n    check: |-\n      {command}\n"
            repo.write({"agentkit.yaml": settings + far.settings(patience)})
        project = open_project(repo.root)
        return judge(project, Request(**request), control or Control()).receipt

    return gate


@pytest.fixture
def proofs(repo):
    require("agda")
    repo.write({"A.agda": GOOD, "B.agda": "module B where\n", ".gitignore": "*.agdai\n"})


def test_agda_is_watched_there_and_its_paths_come_back(repo, gate, proofs, copy_of):
    repo.write({"Unused.agda": "module Unused where\n"})
    green = gate("agda A.agda")
    assert (green.verdict, green.host, green.cpu_seconds) == ("green", "far", None)
    assert (green.coverage.checked, green.coverage.missing) == (2, ("Unused.agda",))
    assert [(run.command, run.folder) for run in green.checker_runs] == [("agda A.agda", ".")]
    assert (copy_of(repo) / "A.agdai").exists() and not (repo.root / "A.agdai").exists()
    assert "far" not in str(green.redacted(Disclosure(names=True, content=True)).host)

    repo.commit("Add proofs")
    again = gate(staged=True)
    assert again.id != green.id and "ran on far" in again.why_not_reused

    # The same size and time, which a quick comparison would take for the same file.
    status = (repo.root / "A.agda").stat()
    repo.write({"A.agda": GOOD.replace("B", "C")})
    os.utime(repo.root / "A.agda", ns=(status.st_atime_ns, status.st_mtime_ns))
    hidden = gate("agda A.agda || true")
    assert hidden.contradicted_by == ("checker-failed",)
    assert (hidden.diagnostics[0].file, hidden.diagnostics[0].line) == ("A.agda", 2)


def test_a_file_that_only_the_copy_has_is_kept_and_passes_nothing(repo, gate, proofs, copy_of):
    assert gate("agda A.agda").passed
    (repo.root / "B.agda").unlink()
    assert gate().verdict == "red"
    (planted := copy_of(repo) / "B.agda").write_text("module B where\n")
    receipt = gate()
    assert [(each.rule, each.file) for each in receipt.findings] == [("outside-tree", "B.agda")]
    assert planted.exists() and not receipt.passed


def test_an_ignored_proof_is_sent_and_counts_against_a_run_that_reads_it(repo, gate, proofs):
    repo.write(
        {".gitignore": "*.agdai\nB.agda\nUnread.agda\n", "Unread.agda": "module Unread where"}
    )
    findings = gate("agda A.agda").findings
    assert [(each.rule, each.file) for each in findings] == [("outside-tree", "B.agda")]


@pytest.mark.parametrize(
    "command",
    [
        "echo >>B.agda && agda A.agda",
        "cp B.agda b.log && agda A.agda && sleep 0.1 && cp b.log B.agda",
    ],
)
def test_a_source_that_is_written_there_contradicts_the_run(gate, proofs, command):
    receipt = gate(command)
    assert (receipt.contradicted_by, receipt.findings[0].file) == (("sources-changed",), "B.agda")


def test_that_machine_s_own_folder_at_our_path_is_not_our_sources(repo, gate, proofs):
    receipt = gate(f"cd '{repo.root}' && agda A.agda")
    assert "other-worktree" in receipt.contradicted_by and receipt.coverage.checked == 0


def test_its_libraries_and_variables_are_audited(repo, gate, proofs, far):
    (library := far.home / "library").mkdir()
    (library / "Trust.agda").write_text("module Trust where\npostulate T : Set\n")
    repo.write({"B.agda": "module B where\nimport Trust\n"})
    receipt = gate('test "$SET_THERE" && agda -i "$HOME/library" A.agda')
    assert receipt.finding_counts == {"imported-assumption": 1}
    assert list(receipt.variables) == ["SET_THERE"] and receipt.differing_variables()


def test_only_what_was_sent_is_ever_removed(repo, gate, copy_of, tmp_path):
    names = ["old/a b", "turns/into", "linked/x", "#ü", "-rf"]
    repo.write({**dict.fromkeys(names, "ours"), ".gitignore": ".env\n", ".env": "secret"})
    gate("true", "command")
    copy = copy_of(repo)
    assert all((copy / name).exists() for name in names) and not (copy / ".env").exists()

    (outside := tmp_path / "outside").mkdir()
    (copy / "linked").rename(tmp_path / "moved")
    (copy / "linked").symlink_to(outside)
    theirs = [outside / "x", copy / "old/theirs", copy / "coming"]
    for path in theirs:
        path.write_text("theirs")
    repo.run("rm", "-r", "--", "old", "turns", "linked", "#ü", "-rf")
    repo.write({"turns": "a file now", "coming": "ours"})
    gate()
    assert not any((copy / name).exists() for name in ("old/a b", "#ü", "-rf"))
    assert [(copy / name).read_text() for name in ("turns", "coming")] == ["a file now", "ours"]
    kept = [*theirs[:2], *copy.parent.glob("displaced/*/coming")]
    assert [path.read_text() for path in kept] == ["theirs"] * 3


def test_the_command_s_own_255_is_red_and_no_answer_is_no_verdict(repo, gate):
    assert gate("exit 255", "command").verdict == "red"
    repo.replace("agentkit.yaml", "ssh, -F", "ssh, -l, nobody-at-all, -F")
    receipt = gate()
    assert (receipt.verdict, exit_status(receipt)) == ("interrupted", 255)
    assert "Permission denied" in "\n".join(summarise(receipt))


@pytest.mark.parametrize("ending", ["cut", "silence", "cancel"])
def test_a_run_that_ends_early_judges_nothing_and_leaves_nothing(repo, gate, far, copy_of, ending):
    pids, control = copy_of(repo) / "pids.log", Control(cancel=threading.Event())
    with ThreadPoolExecutor() as pool:
        patience = 3 if ending == "silence" else 30
        running = pool.submit(gate, LINGERING, "command", patience, control)
        wait_for(lambda: pids.exists() and len(pids.read_text().split()) == 2)
        processes = [psutil.Process(int(each)) for each in pids.read_text().split()]
        control.cancel.set() if ending == "cancel" else getattr(far.line, ending)()
        receipt = running.result()
    assert (receipt.verdict, receipt.exit_code in (0, 255)) == ("interrupted", False)
    assert bool(receipt.why_unfinished) == (ending != "cancel")
    assert gate_state(open_project(repo.root)).verdict.state == "unfinished"
    wait_for(lambda: all(map(is_gone, processes)))


def test_a_timeout_leaves_nothing(repo, gate, copy_of):
    pids, seconds = copy_of(repo) / "pids.log", 1
    # On a busy machine the time may run out before the command has started.
    while not pids.exists():
        assert gate(LINGERING, "command", timeout=(seconds := seconds * 2)).verdict == "timeout"
    wait_for(lambda: not any(map(is_running, pids.read_text().split())))


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return not is_gone(psutil.Process(int(pid)))
    return False
