"""Suites that people wrote, laid out as agda-native-air's is."""

import json

from agentkit.bench.case import Case
from agentkit.bench.station import borrowed_station
from agentkit.bench.suite import read_suite
from agentkit.process.task import Task
from tests.support.bench import BASE, LEMMAS, toy_library
from tests.support.installing import cli

STATEMENT = "unit′ : (n : Nat) → n + 0 ≡ n\n"
PROOF = "unit′ zero = refl\nunit′ (suc n) = cong suc (unit′ n)\n"
HOLE = "unit′ = {!!}\n"
ROWS = {
    "Good": (STATEMENT + HOLE, STATEMENT + PROOF, None),
    "Wrong": (STATEMENT + HOLE, STATEMENT + "unit′ n = refl\n", "failed gate: typecheck"),
    "Cites": (STATEMENT + HOLE, f"open import Lemmas\n{STATEMENT}unit′ = +-zero\n", "restated"),
    "Other": ("unit′ : (n : Nat) → n ≡ n\n" + HOLE, STATEMENT + PROOF, "differ in `unit′`"),
    "Full": (STATEMENT + PROOF, STATEMENT + PROOF, "no definition `unit′` with a hole"),
    "Blank": ("unit′ : _ ≡ 0\n" + HOLE, "unit′ : _ ≡ 0\nunit′ = refl {x = 0}\n", "more than its"),
}


def test_each_fault_of_a_written_suite_is_named(each_agda, tmp_path):
    repo = toy_library(tmp_path / "toy", {"Base": BASE, "Lemmas": LEMMAS})
    rows = []
    for name, (obligation, gold, _) in ROWS.items():
        paths = {e: f"data/benchmarks/v0/{e}/{name}.agda" for e in ("obligations", "gold")}
        for path, text in zip(paths.values(), (obligation, gold), strict=True):
            repo.write({path: f"module {name} where\nopen import Base\n{text}"})
        row = {"id": name, "obligation": paths["obligations"], "gold": paths["gold"]}
        rows.append(row | {"hole": "unit′", "tags": ["restates:Lemmas.+-zero"], "unknown": 1})
    repo.write({"data/benchmarks/benchmark-index.jsonl": "\n".join(map(json.dumps, rows))})
    found = cli(repo, "bench", "verify", "data/benchmarks", "--json", expect=1).json
    faults = {each["id"]: each["fault"] for each in found["bad"]}
    assert (found["verified"], list(faults)) == (1, list(ROWS)[1:]), faults
    for name, fault in faults.items():
        assert ROWS[name][2] in fault


def test_a_row_that_names_no_original_still_has_its_twins_hidden(toy, tmp_path):
    repo, _ = toy
    for folder, proof in (("obligations", HOLE), ("gold", PROOF)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "U.agda").write_text(
            f"module U where\nopen import Base\n{STATEMENT}{proof}"
        )
    row = {"id": "u", "obligation": "obligations/U.agda", "gold": "gold/U.agda", "hole": "unit′"}
    (tmp_path / "benchmark-index.jsonl").write_text(json.dumps(row))
    suite = read_suite(tmp_path)
    with borrowed_station(repo.root, suite.files, Task()) as station:
        case = Case(station, suite.problems[0])
        assert (case.twins, case.hidden) == (
            ("Lemmas.+-zero", "Twin.unit"),
            {"Lemmas", "Twin", "User"},
        )
