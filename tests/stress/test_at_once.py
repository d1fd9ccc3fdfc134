from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tests.support.faults import RECORD, requests
from tests.support.transcripts import CHECK, Session, write_log


@pytest.mark.slow
def test_eight_recorders_two_gates_and_an_import_store_everything_once(project, tmp_path):
    worktrees = [project, project.add_worktree("second"), project.add_worktree("third")]
    sessions = [Session([CHECK] * 20, name=f"imported-{number}") for number in range(5)]
    for session in sessions:
        write_log(tmp_path / "logs" / f"{session.name}.jsonl", session.claude())
    jobs = [
        partial(
            worktrees[number % 3].agentkit,
            *RECORD,
            stdin=requests(200, f"recorder-{number}"),
            # Pairs of recorders share a session, as an agent's two servers do.
            env={"AGENTKIT_SESSION": f"session-{number // 2}"},
        )
        for number in range(8)
    ]
    jobs += [partial(worktree.agentkit, "gate", "--json") for worktree in worktrees[1:]]
    jobs += [partial(project.agentkit, "runs", "import", tmp_path / "logs")]
    jobs += [partial(worktree.agentkit, "runs", "list") for worktree in worktrees]

    with ThreadPoolExecutor(len(jobs)) as pool:
        results = list(pool.map(lambda job: job(), jobs))

    runs = project.agentkit("runs", "list", "--json").json["runs"]
    receipts = {run["id"]: run["verdict"] for run in runs if run["kind"] == "gate"}
    assert receipts == {result.json["id"]: "green" for result in results[8:10]}
    calls = [(run["session"], call) for run in runs if "calls" in run for call in run["log"]]
    assert len({call["key"] for _, call in calls}) == len(calls)
    assert {call["outcome"] for _, call in calls} == {"ok"}
    assert Counter(session for session, _ in calls) == {
        **{f"session-{number}": 400 for number in range(4)},
        **{session.name: 20 for session in sessions},
    }
