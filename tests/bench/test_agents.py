"""The solvers that are other programs. Each client here is a shell script in its stream's shape."""

import json
import os
import shlex
from types import SimpleNamespace

import psutil
import pytest

from agentkit.bench.solver import Anomaly, SolverOptions
from agentkit.bench.solvers import SOLVERS
from agentkit.errors import AgentkitError
from agentkit.process.task import Task
from agentkit.project.clients import client_names
from agentkit.project.project import open_project
from tests.support.headless import HANG, SESSION, claude_call, claude_result, install, printed

PRICES = {"input_price": "10", "cached_price": "1", "output_price": "100"}


@pytest.fixture
def solve(repo, tmp_path, monkeypatch):
    repo.write({"A.agda": "f = {!!}\n"})
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    project = open_project(repo.root)
    sandbox = SimpleNamespace(
        id="a-1", project=project, file=repo.root / "A.agda", holes=("f",), seed_index=lambda: None
    )

    def solved(name, *script, **options):
        if script:
            install(tmp_path / "bin" / name, *script)
            options = {"arm": "shell"} | options
        kind = SOLVERS[name]
        return kind.make(kind.defaults(SolverOptions(name=name, **options))).solve(sandbox, Task())

    return solved


def opencode_step(reason="tool-calls", cost=0.5):
    tokens = {"input": 10, "output": 1, "reasoning": 0, "cache": {"read": 0, "write": 0}}
    part = {"type": "step-finish", "reason": reason, "cost": cost, "tokens": tokens}
    return printed({"type": "step_finish", "sessionID": "ses_1", "part": part})


def opencode_shell(**state):
    part = {"type": "tool", "tool": "bash", "callID": "call_1", "state": state}
    return printed({"type": "tool_use", "sessionID": "ses_1", "part": part})


def logged(file, *records):
    return f'mkdir -p "$(dirname ~/{file})"; ({printed(*records)}) >> ~/{file}'


def codex_responses(count):
    meta = {"type": "session_meta", "payload": {"id": SESSION, "cwd": "/"}}
    totals = (
        {"input_tokens": 1000 * n, "cached_input_tokens": 500 * n, "output_tokens": 100 * n}
        for n in (1, *range(1, count + 1))
    )
    counts = (
        {"type": "event_msg", "payload": {"type": "token_count", "info": {"total_token_usage": t}}}
        for t in totals
    )
    return (
        logged(f".codex/sessions/2026/rollout-1-{SESSION}.jsonl", meta, *counts),
        printed({"type": "thread.started", "thread_id": SESSION}),
    )


def gemini_responses(count):
    tokens = {"input": 1000, "cached": 500, "output": 60, "thoughts": 40}
    responses = ({"type": "gemini", "id": n, "tokens": tokens} for n in (0, *range(count)))
    return (
        logged(f".gemini/tmp/a/chats/session-1-{SESSION[:8]}.jsonl", *responses),
        printed({"type": "init", "session_id": SESSION}),
    )


def test_every_client_is_a_solver_that_spends_money():
    assert all(SOLVERS[name].spends_money for name in client_names())


def test_calls_turns_and_cost_come_from_the_clients_log(solve, monkeypatch):
    monkeypatch.setenv("AGENTKIT_SCRIPTED", "1")
    effort = solve(
        "claude",
        claude_call(1, "mcp__agda__check_file", {"filePath": "A.agda"}, '{"success": false}'),
        claude_call(2, "Bash", {"command": "agda A.agda"}, "Exit code 42", is_error=True),
        "echo a warning >&2",
        claude_result(num_turns=99),
        arm="both",
    )
    assert (effort.ending, effort.turns, effort.cost_usd) == ("finished", 2, 0.25)
    assert effort.tool_calls == {"check_file": 1, "Bash": 1}
    assert [step.outcome for step in effort.steps] == ["rejected", "rejected"]
    assert effort.files["messages.txt"] == b"a warning"
    assert effort.scripted


@pytest.mark.parametrize("name", client_names())
def test_arms_differ_in_their_tools_and_not_in_their_prompt(solve, tmp_path, name):
    started = {}
    for arm in ("server", "shell", "both"):
        dump = 'printf "%s\\n" "$@" "$OPENCODE_CONFIG_CONTENT"; cat .gemini/settings.json'
        with pytest.raises(Anomaly) as raised:
            solve(name, f"({dump}) > {tmp_path}/started", arm=arm)
        started[arm] = (tmp_path / "started").read_text(), raised.value.effort.files["prompt.txt"]
    assert len({prompt for _, prompt in started.values()}) == 1
    shell, server = {
        "claude": ("Write,Bash", '"serve"'),
        "codex": ("shell_tool=true", '"serve"'),
        "gemini": ("run_shell_command", '"serve"'),
        "opencode": ('"bash": "allow"', '"enabled": true'),
    }[name]
    offered = {arm: (server in text, shell in text) for arm, (text, _) in started.items()}
    assert offered == {"server": (True, False), "shell": (False, True), "both": (True, True)}


WORKED = claude_call(1, "Read", {}, "text")
RETRY = printed({"type": "system", "subtype": "api_retry", "error": "rate_limit"})
CANCELLED = printed({"type": "result", "error": {"message": "Operation cancelled."}})
CANCELS = f"trap {shlex.quote(CANCELLED)} TERM"
TOO_MANY_TURNS = printed({"type": "result", "error": {"type": "FatalTurnLimitedError"}})


@pytest.mark.parametrize(
    ("name", "script", "options", "expected"),
    [
        ("claude", (WORKED, claude_result("error_max_turns"), "exit 1"), {}, ("turn", 1, 0.25)),
        ("claude", (WORKED, claude_result("error_max_budget_usd")), {}, ("cost", 1, 0.25)),
        ("claude", (WORKED, HANG), {"seconds": 2}, ("time", 1, None)),
        ("opencode", (*[opencode_step()] * 2, HANG), {"max_turns": 2}, ("turn", 2, 1)),
        ("opencode", (opencode_step(), HANG), {"max_cost_usd": 0.5}, ("cost", 1, 0.5)),
        ("codex", (*codex_responses(3), HANG), {"max_turns": 3}, ("turn", 3, None)),
        (
            "codex",
            (*codex_responses(2), HANG),
            {"max_cost_usd": 0.03, "extra": PRICES},
            ("cost", 2, 0.031),
        ),
        ("gemini", (CANCELS, *gemini_responses(2), HANG), {"seconds": 2}, ("time", 2, None)),
        ("gemini", (*gemini_responses(2), TOO_MANY_TURNS, "exit 53"), {}, ("turn", 2, None)),
        (
            "gemini",
            (*gemini_responses(2), HANG),
            {"max_cost_usd": 0.03, "extra": PRICES},
            ("cost", 2, 0.031),
        ),
    ],
)
def test_a_cap_ends_the_attempt_and_is_no_anomaly(solve, name, script, options, expected):
    effort = solve(name, *script, **options)
    assert (effort.ending.removesuffix(" limit"), effort.turns, effort.cost_usd) == expected


RATE_LIMIT = "429 rate limit"


@pytest.mark.parametrize(
    ("name", "script", "options", "cause"),
    [
        ("claude", (WORKED, claude_result(is_error=True, result=RATE_LIMIT)), {}, RATE_LIMIT),
        ("claude", (WORKED, RETRY, HANG), {"seconds": 2}, "rate_limit"),
        ("claude", (HANG,), {"seconds": 0.2}, "no response of the model"),
        ("opencode", (opencode_step(), "echo stream error 429", HANG), {"seconds": 2}, "429"),
        ("opencode", (opencode_step(cost=0), HANG), {}, "knows no price"),
        ("claude", (WORKED, "kill -9 $$"), {}, "exit code 137"),
        ("claude", (WORKED,), {}, "exit code 0 and no result"),
        ("claude", ("echo Please log in; exit 1",), {}, "Please log in"),
        ("claude", (WORKED, claude_result()), {"arm": "server"}, "did not reach the model"),
        (
            "claude",
            (claude_call(1, "Bash", {"command": "ls"}, "A.agda"), claude_result()),
            {"arm": "server"},
            "used `Bash`",
        ),
        (
            "claude",
            (claude_call(1, "mcp__web__fetch", {}, "text"), claude_result()),
            {"arm": "both"},
            "used `fetch`",
        ),
        (
            "codex",
            (*codex_responses(1), printed({"type": "turn.failed", "error": {"message": "429"}})),
            {},
            "429",
        ),
        (
            "gemini",
            (*gemini_responses(1), "echo Attempt 1 failed with status 429", HANG),
            {"seconds": 2},
            "status 429",
        ),
        (
            "opencode",
            (opencode_step(), printed({"type": "error", "error": {"data": {"message": "429"}}})),
            {},
            "429",
        ),
    ],
)
def test_what_keeps_the_model_from_trying_is_an_anomaly(solve, name, script, options, cause):
    with pytest.raises(Anomaly, match=cause):
        solve(name, *script, **options)


def test_a_call_of_a_tool_that_was_not_offered_is_not_counted(solve):
    refused = opencode_shell(
        status="error", error="Model tried to call unavailable tool 'invalid'."
    )
    effort = solve("opencode", refused, opencode_step("stop"))
    assert (effort.tool_calls, effort.steps[0].outcome) == ({}, "unknown-tool")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("codex", {"max_cost_usd": 1}, "needs the model's prices"),
        ("claude", {"extra": {"promt": "x"}}, "unknown setting `promt`"),
        ("gemini", {"extra": {"input_price": "cheap"}}, "input_price"),
        ("command", {"command": "mimr"}, "no program"),
        ("command", {"command": "cat a > {file}"}, "no shell reads"),
        ("command", {"command": "sh -c 'open"}, "No closing quotation"),
        ("command", {"command": "true", "arm": "shell"}, "takes no --arm"),
    ],
)
def test_wrong_options_are_refused_before_the_run(name, options, cause):
    with pytest.raises(AgentkitError, match=cause):
        SOLVERS[name].defaults(SolverOptions(name=name, **options))


def shell(script):
    return shlex.join(["sh", "-c", script, "sh"])


def test_a_command_is_given_the_file_and_no_way_back(solve, repo, monkeypatch):
    monkeypatch.setenv("GIT_DIR", "/elsewhere")
    script = 'echo "$AGENTKIT_OBLIGATION $AGENTKIT_HOLES $GIT_DIR." > "$1"; echo done'
    assert solve("command", command=shell(script)).files == {"output.txt": b"done"}
    assert repo.read("A.agda") == "a-1 f .\n"


def test_a_command_that_fails_is_an_anomaly_unless_that_means_giving_up(solve):
    with pytest.raises(Anomaly, match=r"exit code 1\. Traceback"):
        solve("command", command=shell("echo Traceback; exit 1"))
    effort = solve("command", command=shell("exit 1"), extra={"gives_up_with": "1"})
    assert effort.ending == "exit code 1"


def test_a_command_at_its_time_limit_ends_with_all_that_it_started(solve):
    effort = solve("command", command=shell("sleep 600 & echo $!; wait"), seconds=2)
    assert effort.ending == "time limit"
    pid = json.loads(effort.files["output.txt"])
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
