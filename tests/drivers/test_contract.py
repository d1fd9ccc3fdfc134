"""What every driver owes its callers, with no server in between."""

import subprocess
import sys
from dataclasses import FrozenInstanceError
from typing import NamedTuple

import pytest

from agentkit.drivers.edits import apply_edit
from agentkit.drivers.errors import Refusal, Rejection
from agentkit.drivers.registry import DRIVERS, Drivers
from agentkit.drivers.types import Address
from agentkit.process.errors import Cancelled
from agentkit.process.task import Task
from agentkit.project.checkout import find_checkout
from tests.support.programs import ROOT, require


class Sample(NamedTuple):
    name: str
    text: str
    """With one hole, written `?`."""
    goal: str
    right: str
    wrong: str


SAMPLES = {
    "agda": Sample(
        "M.agda", "module M where\ndata B : Set where\n  t : B\nx : B\nx = ?\n", "B", "t", "B"
    ),
    "narya": Sample("m.ny", "axiom B : Type\naxiom t : B\ndef x : B ≔ ?\n", "B", "t", "B"),
}


@pytest.fixture(params=DRIVERS)
def case(request, repo):
    request.getfixturevalue("narya") if request.param == "narya" else require(request.param)
    sample = SAMPLES[request.param]
    repo.write({sample.name: sample.text})
    file = repo.root / sample.name
    with Drivers(find_checkout(repo.root)) as drivers:
        yield drivers.for_file(file), file, sample


def test_a_check_judges_the_file_or_other_content_and_writes_nothing(case):
    driver, file, sample = case
    check = driver.check(file, Task())
    assert (check.passed, check.failure, len(check.holes)) == (False, None, 1)
    assert driver.check(
        file, Task(), content=sample.text.replace("?", sample.right).encode()
    ).passed
    wrong = driver.check(file, Task(), content=sample.text.replace("?", sample.wrong).encode())
    assert not wrong.passed and wrong.diagnostics[0].file == str(file)
    assert file.read_text() == sample.text
    with pytest.raises(FrozenInstanceError):
        check.exit_code = 0


def test_a_trial_returns_an_edit_that_applies_once(case):
    driver, file, sample = case
    assert driver.try_term(file, Address(), sample.wrong, Task()).status == "type_error"
    trial = driver.try_term(file, Address(), sample.right, Task())
    assert (trial.status, trial.holes, file.read_text()) == ("ok", (), sample.text)
    apply_edit(trial.edit)
    assert driver.check(file, Task()).passed
    with pytest.raises(Refusal, match="changed"):
        apply_edit(trial.edit)


def test_a_session_survives_a_rejection_and_follows_the_disk(case):
    driver, file, sample = case
    with pytest.raises(Rejection), driver.session(file, Task()) as session:
        (hole,) = session.state.holes
        assert session.goal(hole).type == session.type_of(sample.right, hole) == sample.goal
        session.type_of("absent")
    file.write_text(sample.text.replace("?", sample.right))
    with driver.session(file, Task()) as session:
        assert (session.state.spawned, session.state.holes) == (False, ())


def test_a_cancelled_task_gets_no_answer(case):
    driver, file, _ = case
    task = Task()
    task.cancelled.set()
    with pytest.raises(Cancelled):
        driver.check(file, task)


def test_the_drivers_load_without_mcp():
    code = "import sys, agentkit.drivers.registry; sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("words", "owner"), [(["Cmd_", "IOTCM"], "drivers"), (["Popen(", "killpg("], "process")]
)
def test_protocols_and_processes_stay_in_their_packages(words, owner):
    package = ROOT / "src/agentkit"
    holders = {
        path.relative_to(package).parts[0]
        for path in package.rglob("*.py")
        if any(word in path.read_text("utf-8") for word in words)
        # The relay is a program of its own, which the supervisor stops with its `ssh`.
        and path != package / "toolchain/remote/relay.py"
    }
    assert holders == {owner}
