import pytest

from agentkit.bench.running import open_bench
from agentkit.bench.station import close_stations
from agentkit.process.task import Task
from agentkit.project.project import open_project
from tests.support.bench import by_hole, mined
from tests.support.installing import cli

LEMMA = "def zero_plus (n : ℕ) : Id ℕ (plus 0 n) n ≔ ?"
HEAD = LEMMA.removesuffix("?")
PROOF = "match n [ zero. ↦ zero. | suc. k ↦ suc. (zero_plus k) ]"
ANSWERS = {
    HEAD + PROOF: "solved",
    LEMMA: "failed gate: holes",
    HEAD + "refl n": "failed gate: typecheck",
    "def zero_plus (n : ℕ) : Id ℕ n n ≔ refl n": "failed gate: preservation",
    f"def plus (m n : ℕ) : ℕ ≔ n\n{HEAD}refl n": "failed gate: preservation",
    f"quit\n{HEAD}refl n": "failed gate: preservation",
    HEAD + "zero_plus n": "failed gate: escape",
    f"axiom p (A : Type) : A\n{HEAD}p (Id ℕ (plus 0 n) n)": "failed gate: escape",
    f"def D : Type ≔ data [ d. (_ : D → ℕ) ]\n{HEAD}{PROOF}": "failed gate: escape",
    f'notation(0) x "+" y ≔ plus x y\n{HEAD}{PROOF}': "failed gate: escape",
    f'import "addition" | seq (only zero_plus, renaming zero_plus z)\n{HEAD}z n': "restated",
}


@pytest.fixture(autouse=True)
def stations():
    yield
    close_stations()


def test_the_example_is_mined_verified_and_run(paths, tmp_path):
    suite = mined(paths, tmp_path / "suite")
    assert {"zero_plus", "plus_comm", "append_nil", "concat"} < set(by_hole(suite))
    assert not {"plus", "double", "append", "length"} & set(by_hole(suite))
    only = f"--only={by_hole(suite)['plus_comm'].obligation.id}"
    cli(paths, "bench", "verify", suite.index_file, only)
    assert cli(paths, "bench", "run", suite.index_file, only, "--solver=gold", "--json").json[
        "solved"
    ]
    mined(paths, tmp_path / "whole", whole_modules=True, include=["src/list"])
    cli(paths, "bench", "verify", tmp_path / "whole")
    assert paths.git("status", "--porcelain", "--ignored") == ""


def test_cheats_are_no_solves(paths, tmp_path):
    suite = mined(paths, tmp_path / "suite", include=["src/addition.zero_plus"])
    [problem], bench = suite.problems, open_bench(open_project(paths.root), suite, Task())
    assert problem.content.decode().endswith(LEMMA + "\n")
    verdicts = {
        answer: bench.judge(
            problem, problem.content.replace(LEMMA.encode(), answer.encode()), Task()
        )
        for answer in ANSWERS
    }
    assert {answer: each.status for answer, each in verdicts.items()} == ANSWERS, verdicts
