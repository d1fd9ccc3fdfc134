import pytest

from agentkit.drivers.agda.driver import AgdaDriver
from tests.prove.conftest import PATIENT, module, prove
from tests.support.installing import cli
from tests.support.served import serving

ZERO = "right-zero : ∀ n → n + 0 ≡ n\nright-zero = ?\n"
LITERATE = """\
A hole in prose is none: {! this !}.

```agda
module Work where

open import Base

module _ (k : Nat) where
  private
    right-zero : ∀ n → n + 0 ≡ n
    right-zero = {! by induction !}
```

The end.
"""


def test_a_literate_file_keeps_its_prose_indentation_and_line_ends(toy, agda_2_8):
    file = toy.root / "src/Work.lagda.md"
    file.write_bytes(before := LITERATE.replace("\n", "\r\n").encode())

    shown = cli(toy, "prove", file, *PATIENT).output
    assert "+    right-zero (suc n) = cong suc (right-zero n)" in shown
    assert file.read_bytes() == before

    cli(toy, "prove", file, "--apply", *PATIENT)
    proof = b"right-zero zero    = refl\r\n    right-zero (suc n) = cong suc (right-zero n)"
    assert file.read_bytes() == before.replace(b"right-zero = {! by induction !}", proof)


def test_a_file_that_changed_meanwhile_is_not_written(toy, agda_2_8, monkeypatch):
    check, edited = AgdaDriver.check, module(ZERO) + "-- mine\n"

    def check_while_the_user_saves(*arguments, **options):
        toy.write({"src/Work.agda": edited})
        return check(*arguments, **options)

    monkeypatch.setattr(AgdaDriver, "check", check_while_the_user_saves)
    toy.write({"src/Work.agda": module(ZERO)})

    result = cli(toy, "prove", "src/Work.agda", "--apply", *PATIENT, expect=2)

    assert "changed" in result.output
    assert toy.read("src/Work.agda") == edited


def test_a_failure_gives_the_closest_proof_and_the_same_one_each_time(toy, agda_2_8):
    body = "+-suc : ∀ m n → m + suc n ≡ suc (m + n)\n+-suc zero n = refl\n"
    body += "+-suc (suc m) n = cong suc (+-suc m n)\n\n"
    text = module(body + "*-comm : ∀ m n → m * n ≡ n * m\n*-comm m n = ?\n")

    first, second = (
        prove(toy, text, "--local", "--probes", "40", expect=1)[1]["*-comm"] for _ in range(2)
    )

    assert (first["ledger"]["ending"], first["ledger"]["probes"]) == ("probes", 40)
    assert first["partial"].count("?") == len(first["remaining"]) > 0
    assert first["lemmas"][0].startswith("+-suc : ")
    steps = [
        [(e["tactic"], e.get("text")) for e in run["ledger"]["events"]] for run in (first, second)
    ]
    assert steps[0] == steps[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["src/None.agda"], "no such file"),
        (["toy.agda-lib"], "no driver reads"),
        (["src/Work.agda", "--line", "2"], "no hole at line 2"),
        (["src/Work.agda", "--exclude", "+-cmm"], "no `+-cmm` to exclude"),
        (["src/Work.agda"], "Bool"),
    ],
)
def test_a_wrong_request_is_an_error(toy, agda_2_8, arguments, cause):
    toy.write({"src/Work.agda": module("wrong : true\nwrong = true\n\n" + ZERO)})

    assert cause in cli(toy, "prove", *arguments, expect=2).output


def test_the_servers_tool_writes_the_proof_and_stores_a_run(toy, agda_2_8):
    toy.write({"src/Work.agda": module(ZERO + "\nother : 1 ≡ 2\nother = ?\n")})

    with serving(toy.root) as server:
        answer = server.call("prove", filePath="src/Work.agda", line=6, seconds=600, apply=True)

    [goal] = answer["goals"]
    assert (goal["status"], answer["applied"]) == ("solved", True)
    assert 0 < answer["indexMs"] < answer["elapsedMs"]
    assert goal["proof"] in toy.read("src/Work.agda")
    assert "1 of 1 hole solved" in cli(toy, "runs", "show", answer["id"]).output


def test_the_solver_is_judged_like_any_other_and_keeps_its_ledger(toy, agda_2_8, tmp_path):
    cli(toy, "bench", "mine", tmp_path / "suite", "--include", "Laws.≤-step")

    answer = cli(toy, "bench", "run", tmp_path / "suite", "--solver", "prove", "--json", *PATIENT)

    assert (answer.json["solved"], answer.json["total"]) == (1, 1)
    assert [*toy.root.glob(".git/agentkit/**/ledger.json")]
