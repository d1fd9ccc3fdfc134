import shutil

import pytest

from agentkit.search import scope
from tests.search.conftest import LIBRARY
from tests.support.installing import cli
from tests.support.repository import Repository

HEADER = "open import Agda.Builtin.Nat renaming (Nat to ℕ)\nopen import Logic\n"


def ranked(repository, place, *arguments):
    results = cli(repository, "search", "--for", place, "--json", *arguments).json["results"]
    return {each["name"].rpartition(".")[2]: each for each in results}


def first_fit(repository, file, line):
    """Its import line and term, once batch Agda has accepted the file with them."""
    hit = next(iter(ranked(repository, f"{file}:{line}").values()))
    assert hit["fits"] == "yes"
    lines = repository.read(file).split("\n")
    lines[line - 1] = lines[line - 1].replace("?", hit["term"])
    lines.insert(lines.index("open import Logic"), hit["import"] or "")
    repository.write({file: "\n".join(lines)})
    repository.run("agda", file, expect=0)
    return hit["import"], hit["term"]


def test_every_agda_confirms_a_lemma_that_needs_an_import(every_agda, tmp_path):
    repository = Repository.create(shutil.copytree(LIBRARY, tmp_path / "arith"))
    lemma = "f : ∀ a b → suc a + b ≡ b + suc a\nf a b = ?\n"
    repository.write({"src/New.agda": f"module New where\n{HEADER}{lemma}"})
    assert first_fit(repository, "src/New.agda", 5) == (
        "open import Arith.Addition using (+-comm)",
        "+-comm (suc a) b",
    )


ORDER = f"open import Arith.Order using (_≤_)\n{HEADER}"


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        (
            "Hypotheses.agda",
            f"{ORDER}f : ∀ a b c → b ≤ c → a ≤ b → a ≤ c\nf a b c q p = ?\n",
            ("open import Arith.Order using (≤-trans)", "≤-trans p q"),
        ),
        (
            "Parameters.lagda.md",
            "The module Parameters is short.\n```agda\nmodule Parameters where\n"
            f"{ORDER}f : ∀ a b → a ≤ b → a ≤ b + 2\nf a b p = ?\n```\n",
            ("open import Arith.Order using (module Between)", "Between.widen p 2"),
        ),
        (
            "Shadowed.agda",
            f"{HEADER}f : ℕ → ∀ a b → a + b ≡ b + a\nf +-comm = ?\n",
            ("import Arith.Addition", "Arith.Addition.+-comm"),
        ),
    ],
)
def test_the_term_and_the_import_line_check(own_arith, file, text, expected):
    own_arith.write({f"src/{file}": text})
    assert first_fit(own_arith, f"src/{file}", text[: text.index("?")].count("\n") + 1) == expected


def test_a_lemma_in_scope_needs_no_import_and_the_file_is_left_alone(arith):
    hits = ranked(arith, "src/Work.agda:10")
    first = next(iter(hits.values()))
    assert (first["term"], first["fits"], first["import"]) == ("+-suc a b", "yes", None)
    assert (hits["m≤m+n"]["fits"], hits["m≤m+n"]["term"]) == ("no", None)
    assert "untrue" not in hits and "shifted" not in hits
    assert arith.git("status", "--porcelain", "--untracked-files=no") == ""


def test_nothing_fits_a_false_goal(arith):
    hits = ranked(arith, "src/Work.agda:13", "--limit", "50")
    assert hits["+-comm"]["fits"] == "undecided"  # Agda leaves `+-comm _ _` unsolved.
    assert [name for name, each in hits.items() if each["fits"] == "yes"] == []


@pytest.mark.parametrize("name", ["anything", "all-equal", "sorry", "primTrustMe"])
def test_what_fits_anything_is_not_offered_even_by_name(arith, name):
    assert name in cli(arith, "search", "--name", name).stdout
    assert name not in ranked(arith, "src/Work.agda:13", "--name", name)


def test_an_ordinary_postulate_is_offered(arith):
    assert "twice-comm" in ranked(arith, "src/Work.agda:13", "--name", "comm")


def test_a_line_without_a_hole_is_refused(arith):
    assert "no hole at line 1" in cli(arith, "search", "--for", "src/Work.agda:1", expect=2).stderr


def test_one_module_that_cannot_be_imported_spoils_no_other(own_arith, monkeypatch):
    monkeypatch.setattr(scope, "allow_import", lambda *_: True)
    text = f"{{-# OPTIONS --safe #-}}\n{HEADER}f : ∀ a b → a + b ≡ b + a\nf a b = ?\n"
    own_arith.write({"src/Safe.agda": text})
    answer = cli(own_arith, "search", "--for", "src/Safe.agda", "--name", "-comm", "--json").json
    fits = {each["name"]: (each["fits"], each["term"]) for each in answer["results"]}
    assert fits["Arith.Addition.+-comm"] == ("yes", "+-comm a b")
    assert fits["Unsafe.twice-comm"] == ("undecided", None)
    assert "cannot import Unsafe" in answer["note"]
