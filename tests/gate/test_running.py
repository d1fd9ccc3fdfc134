"""Exit codes, signals, timeouts, launchers and output."""

import os
import pty
import signal
import subprocess
import termios
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from agentkit.gate.control import Control
from agentkit.gate.exit_codes import exit_status
from agentkit.gate.summary import summarise
from agentkit.project.checkout import find_checkout
from agentkit.runs.receipt import Receipt
from agentkit.runs.store import Store
from tests.support.gates import (
    BAD,
    agda_project,
    eventually,
    gate,
    is_gone,
    makefile,
    pids_in,
    rules,
    script,
    settings,
)
from tests.support.installing import cli
from tests.support.repository import Repository


def receipts(repository):
    return list(Store(find_checkout(repository.root)).runs(Receipt))


def start(repository, *arguments, **options):
    return subprocess.Popen(["agentkit", "gate", *arguments], cwd=repository.root, **options)


@pytest.mark.slow
def test_every_exit_code_is_kept(tmp_path):
    folder = Repository(tmp_path)
    for code in range(256):
        receipt = gate(folder, command=["sh", "-c", f"exit {code}"])
        assert (receipt.exit_code, exit_status(receipt)) == (code, code)
        assert receipt.verdict == ("red" if code else "green")


@pytest.mark.slow
@pytest.mark.parametrize("code", [3, 123, 125])
def test_the_command_line_exits_as_the_command_did(repo, code):
    described = repo.agentkit("gate", "--json", "--", "sh", "-c", f"exit {code}", expect=code).json
    assert (described["verdict"], described["exit_code"]) == ("red", code)
    assert (described["acceptance"], described["reused"]) == (False, False)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL, signal.SIGTERM])
def test_a_signal_gives_128_more(repo, number):
    killing = f"import os, signal; signal.signal(2, signal.SIG_DFL); os.kill(os.getpid(), {number})"
    receipt = gate(repo, command=["exec", "python", "-c", killing])
    assert (receipt.verdict, receipt.exit_code, receipt.cause) == ("red", 128 + number, "killed")


def test_a_command_that_cannot_start(repo):
    repo.write({"plain": "echo"})
    assert gate(repo, command=["no-such-program"]).exit_code == 127
    receipt = gate(repo, command=["./plain"])
    assert (receipt.exit_code, receipt.cause) == (126, "missing-program")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["chekc"], "Did you mean `check`?"),
        (["check", "--", "true"], "both"),
        (["--"], "no command follows"),
        (["--timeout", "nan"], "cannot be a timeout"),
        (["--strict", "--no-audit"], "needs the audit"),
        (["--detach", "other"], "no gate named"),
    ],
)
def test_bad_usage_is_125_and_leaves_no_receipt(repo, arguments, cause):
    repo.write(settings("true"))
    assert cause in cli(repo, "gate", *arguments, expect=125).stderr
    assert receipts(repo) == []


def test_only_an_audited_run_of_the_first_gate_has_passed(repo):
    repo.write(settings(commands={"check": "true", "links": "true"}))
    assert gate(repo).passed
    named = gate(repo, name="links")
    assert (named.gate, named.acceptance, named.passed) == ("links", True, False)
    assert not gate(repo, audit=False).acceptance
    assert not gate(repo, command=["true"]).acceptance


def test_a_timeout_ends_all_that_the_command_started(repo, tmp_path):
    pids = tmp_path / "pids"
    note = f"echo $$ >>{pids}; exec sleep 99"
    escaping = f"import os; os.setsid(); os.execlp('sh', 'sh', '-c', '{note}')"
    repo.write(settings(f"""sh -c '{note}' & python -c "{escaping}" & trap '' TERM; {note}"""))
    # The clock is not looked at until the callback returns.
    control = Control(on_progress=lambda progress: pids_in(pids, 3))
    receipt = gate(repo, control, timeout=0.5)
    assert (receipt.verdict, exit_status(receipt), receipt.exit_code) == ("timeout", 124, 137)
    assert receipts(repo) == [receipt]
    eventually(lambda: all(map(is_gone, pids_in(pids, 3))))


def test_exiting_zero_when_stopped_is_still_a_timeout(repo):
    repo.write(settings("trap 'exit 0' TERM; sleep 99 & wait", timeout=0.3))
    assert exit_status(gate(repo)) == 124


def test_a_background_process_neither_holds_the_gate_nor_outlives_it(repo, tmp_path):
    repo.write(settings(f"sleep 99 & echo $! >{tmp_path}/pid"))
    assert gate(repo).verdict == "green"
    eventually(lambda: is_gone(*pids_in(tmp_path / "pid")))


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_agentkit_leaves_no_orphan_and_an_interrupted_receipt(repo, tmp_path, number):
    repo.write(settings(f"sleep 99 & echo $! >{tmp_path}/pid; wait"))
    process = start(repo, stdout=subprocess.DEVNULL)
    [pid] = pids_in(tmp_path / "pid")
    assert [each.verdict for each in receipts(repo)] == ["running"]
    process.send_signal(number)
    assert process.wait() == (-number if number == signal.SIGKILL else 128 + number)
    eventually(lambda: is_gone(pid))
    [receipt] = receipts(repo)
    assert (receipt.verdict, receipt.passed) == ("interrupted", False)
    assert exit_status(receipt) != 0


def test_a_receipt_read_just_before_its_gate_ends_is_not_interrupted(repo):
    started = []
    gate(repo, Control(on_start=started.append), command=["true"])
    assert started[0].as_it_stands().verdict == "running"


def test_a_worker_thread_reports_progress_and_is_cancelled(tmp_path, agda):
    project = agda_project(tmp_path, settings("agda Good.agda; sleep 99"))
    cancel = threading.Event()
    control = Control(
        cancel=cancel,
        on_progress=lambda progress: progress[1:] == (1, "Good") and cancel.set(),
        session="from-a-request",
    )
    with ThreadPoolExecutor() as pool:
        receipt = pool.submit(gate, project, control).result(timeout=90)
    assert (receipt.verdict, receipt.session) == ("interrupted", "from-a-request")


def test_gits_variables_never_reach_the_command(repo, monkeypatch):
    settings_of_the_user = {"GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS"}
    names = set(repo.git("rev-parse", "--local-env-vars").split()) - settings_of_the_user
    for name in names:
        monkeypatch.setenv(name, "1")
    log = Path(gate(repo, command=["env"]).log).read_text()
    assert "PATH=" in log
    assert not [name for name in names if f"\n{name}=" in f"\n{log}"]


@pytest.mark.slow
def test_a_detached_gate_is_waited_for(repo, tmp_path):
    repo.write(settings(f"until [ -e {tmp_path}/go ]; do sleep 0.05; done; exit 42"))
    run_id = repo.agentkit("gate", "--detach").stdout.strip()
    try:
        early = repo.agentkit("runs", "wait", run_id, "--timeout", "0", "--json", expect=124).json
    finally:
        (tmp_path / "go").touch()
    assert (early["verdict"], early["exit_code"]) == ("running", None)
    assert "exited 42" in repo.agentkit("runs", "wait", run_id, expect=42).stdout


@pytest.mark.parametrize(
    ("launcher", "verdict"),
    [
        ('echo welcome; exec "$@"', "red"),
        ('"$@"; exit 0', "contradicted"),
        ('echo "$@"', "contradicted"),
    ],
)
def test_a_launcher_cannot_hide_or_skip_the_command(repo, tmp_path, launcher, verdict):
    repo.write(settings("exit 7", launcher=str(script(tmp_path / "enter", launcher))))
    assert gate(repo).verdict == verdict


def test_the_command_survives_a_launcher_that_joins_its_arguments(repo, tmp_path):
    joining = script(tmp_path / "ssh", 'shift; exec sh -c "$*"')
    repo.write(settings("test 'a b' = \"a b\" && exit 9", launcher=f"{joining} host"))
    assert gate(repo).exit_code == 9


def test_the_wrapper_comes_before_a_checker_that_the_launcher_puts_first(tmp_path, agda):
    script(tmp_path / "hook/agda", f'exec {agda} --no-default-libraries "$@"')
    launcher = script(tmp_path / "enter", f'PATH={tmp_path}/hook:$PATH exec "$@"')
    files = settings("agda Bad.agda >/dev/null; true", launcher=str(launcher))
    receipt = gate(agda_project(tmp_path, files, {"Bad.agda": BAD}))
    assert receipt.contradicted_by == ("checker-failed",)


def test_a_red_receipt_holds_the_whole_story(tmp_path, each_agda):
    inner = {"inner.mk": "check:\n\tagda Good.agda\n\tagda Bad.agda\n"}
    project = agda_project(tmp_path, makefile("$(MAKE) -f inner.mk"), inner, {"Bad.agda": BAD})
    receipt = gate(project)
    assert (receipt.exit_code, receipt.make_error, receipt.cause) == (2, 42, "proof")
    runs = [(run.command, run.exit_code) for run in receipt.checker_runs]
    assert runs == [("agda Good.agda", 0), ("agda Bad.agda", 42)]
    assert [(each.file, each.line) for each in receipt.diagnostics] == [("Bad.agda", 4)]
    assert receipt.checker_version in project.run("agda", "--version").stdout
    assert receipt.tree == project.git("rev-parse", "HEAD^{tree}")
    assert min(receipt.seconds, receipt.cpu_seconds) > 0
    assert receipt.peak_memory_bytes > 10_000_000
    assert "Checking Bad" in Path(receipt.log).read_text()
    assert summarise(receipt)[2].startswith("Bad.agda:4: error")


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("agda -l absent -i . Good.agda", "missing-library"),
        ("agda --no-such-flag Good.agda", "usage"),
        ("agda Absent.agda", "usage"),
        ("agda Good.agda Good.agda", "usage"),
        ("absent-agda Good.agda", "missing-program"),
        ("kill -9 $$$$", "killed"),
        ("false", "other"),
    ],
)
def test_a_failure_that_is_no_wrong_proof_says_so(tmp_path, each_agda, recipe, cause):
    assert gate(agda_project(tmp_path, makefile(recipe))).cause == cause


def test_heap_exhaustion_says_so(tmp_path, agda_2_8):
    receipt = gate(agda_project(tmp_path, makefile("agda +RTS -M1m -RTS Good.agda")))
    assert (receipt.cause, receipt.checker_runs[0].exit_code) == ("heap", 251)


def test_a_killed_checker_says_so(tmp_path, monkeypatch, agda):
    script(tmp_path / "bin/agda", f'{agda} "$@" && kill -9 $$')
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    receipt = gate(agda_project(tmp_path, makefile("agda Good.agda")))
    assert (receipt.cause, receipt.checker_runs[0].exit_code) == ("killed", 137)


@pytest.mark.parametrize("locale", ["C", "xx_XX.UTF-8"])
def test_a_unicode_warning_is_green_in_any_locale(tmp_path, monkeypatch, agda, locale):
    warned = {
        "W.agda": 'module W where\ndata ℕ : Set where\n{-# WARNING_ON_USAGE ℕ "→" #-}\nN = ℕ\n'
    }
    project = agda_project(tmp_path, warned, settings("agda W.agda"))
    monkeypatch.setenv("LC_ALL", locale)
    receipt = gate(project)
    assert (receipt.verdict, receipt.warnings) == ("green", {"UserWarning": 1})


def test_a_flood_of_warnings_is_counted_and_not_shown(tmp_path, each_agda):
    uses = "".join(f"u{number} = T\n" for number in range(300))
    text = f'module W where\ndata T : Set where\n{{-# WARNING_ON_USAGE T "old" #-}}\n{uses}'
    project = agda_project(tmp_path, {"W.agda": text}, settings("agda W.agda"))
    receipt = gate(project)
    assert (receipt.warnings, receipt.errors) == ({"UserWarning": 300}, 0)
    assert Path(receipt.log).read_text().count("\n") > 1000
    assert "300 warnings: UserWarning 300" in summarise(receipt)
    assert len(str(receipt.describe())) < 4000


def test_many_long_errors_fit_in_forty_lines(tmp_path):
    error = "/x/M$n.agda:$n.1-2: error: [E]"
    command = f'for n in $(seq 90); do echo "{error}"; seq 30; done; exit 1'
    receipt = gate(agda_project(tmp_path, settings(command)))
    lines = summarise(receipt)
    assert (receipt.errors, len(receipt.diagnostics)) == (90, 50)
    assert len(lines) <= 40
    assert "and 87 more errors" in lines
    assert lines[-1] == f"log {receipt.log}"


def test_an_error_is_found_in_the_middle_of_a_flood(tmp_path):
    flood = "head -c 20000000 /dev/zero; yes | head -c 20000000"
    command = f"{flood}; echo '/x/M.agda:1.1-2: error: [E]'; {flood}"
    receipt = gate(agda_project(tmp_path, settings(command)))
    assert receipt.contradicted_by == ("error-in-output",)
    assert Path(receipt.log).stat().st_size == 80_000_028
    Path(receipt.log).unlink()


def test_verbose_streams_without_control_codes_and_keeps_json_alone(repo):
    repo.write(settings(r"printf 'one\033[2Jtwo\n'"))
    result = repo.agentkit("gate", "--verbose", "--json")
    assert (result.stderr, result.json["verdict"]) == ("onetwo\n", "green")


def test_a_closed_pipe_keeps_the_exit_code(repo):
    repo.write(settings("seq 100000; exit 42"))
    process = start(repo, "--verbose", stdout=subprocess.PIPE)
    process.stdout.close()
    assert process.wait() == 42


def test_a_terminal_shows_the_module(tmp_path, agda):
    waiting = f"until [ -e {tmp_path}/seen ]; do sleep 0.05; done"
    project = agda_project(tmp_path, settings(f"agda Good.agda; {waiting}", timeout=60))
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 23))
    environment = {**os.environ, "TERM": "xterm"}
    process = start(project, stdout=subprocess.DEVNULL, stderr=theirs, env=environment)
    os.close(theirs)
    shown = b""
    while shown.count(b"1 module, now Goo") < 2:
        shown += os.read(ours, 1000)
    (tmp_path / "seen").touch()
    assert process.wait() == 0
    assert b"now Good" not in shown, "the line is cut to the terminal's width"
    os.close(ours)


def test_a_folder_outside_git_is_still_audited(tmp_path, agda):
    folder = Repository(tmp_path)
    folder.write({"Everything.agda": "module Everything where\n", "Bad.agda": BAD})
    receipt = gate(folder)
    assert (receipt.verdict, receipt.tree, rules(receipt)) == ("green", None, {"unchecked-files"})
    assert receipt.coverage.missing == ("Bad.agda",)
