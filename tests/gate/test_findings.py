"""Passes that prove less than they seem to, on real Agda."""

import pytest

from agentkit.gate.exit_codes import exit_status
from agentkit.gate.summary import summarise
from tests.support.gates import BAD, GOOD, agda_project, gate, rules, settings

pytestmark = pytest.mark.usefixtures("agda")


def places(receipt):
    return [(each.rule, each.file, each.line) for each in receipt.findings]


def test_coverage_is_the_same_cold_and_warm_and_ignores_old_interfaces(tmp_path, each_agda):
    files = {
        "Everything.agda": "module Everything where\nimport Good\nimport Deep.Lit\n",
        "Deep/Lit.lagda.md": "```agda\nmodule Deep.Lit where\n```\n",
        "Bad.agda": BAD,
    }
    project = agda_project(tmp_path / "my ∀ (new) lib", files)
    for _ in ("cold", "warm"):
        coverage = gate(project).coverage
        assert (coverage.checked, coverage.total, coverage.missing) == (3, 4, ("Bad.agda",))
    project.replace("Everything.agda", "import Deep.Lit\n", "")
    assert gate(project).coverage.missing == ("Bad.agda", "Deep/Lit.lagda.md")


def test_strict_fails_on_a_finding_unless_its_path_is_excluded(tmp_path):
    project = agda_project(tmp_path, {"drafts/Bad.agda": BAD}, settings("agda Good.agda"))
    assert exit_status(gate(project)) == 0
    strict = gate(project, strict=True)
    assert (exit_status(strict), strict.contradicted_by) == (123, ("unchecked-files",))
    project.write(settings("agda Good.agda", exclude=["drafts/"], strict=True))
    assert exit_status(gate(project)) == 0


LOOP = "f : T\nf = f\n"
UNPROVED = {
    "postulate": ("", "postulate A : Set\n", "postulate"),
    "terminating": ("", "{-# TERMINATING #-}\n" + LOOP, "unsafe-pragma"),
    "non-terminating": ("", "{-# NON_TERMINATING #-}\n" + LOOP, "unsafe-pragma"),
    "non-covering": (
        "",
        "data B : Set where a b : B\n{-# NON_COVERING #-}\nf : B → B\nf a = a\n",
        "unsafe-pragma",
    ),
    "positivity": (
        "",
        "{-# NO_POSITIVITY_CHECK #-}\ndata D : Set where d : (D → D) → D\n",
        "unsafe-pragma",
    ),
    "universe": (
        "",
        "{-# NO_UNIVERSE_CHECK #-}\ndata D : Set where d : Set → D\n",
        "unsafe-pragma",
    ),
    "holes": ("--allow-unsolved-metas", "x : T\nx = ?\n", "unsafe-flag"),
    "matches": ("--allow-incomplete-matches", "", "unsafe-flag"),
    "type-in-type": ("--type-in-type", "x : Set\nx = Set\n", "unsafe-flag"),
}


def test_each_way_round_a_proof_passes_agda_and_is_found(tmp_path, each_agda):
    names = {f"M{index}": case for index, case in enumerate(UNPROVED.values())}
    files = {
        f"{name}.agda": f"{{-# OPTIONS {flag} #-}}\n{GOOD.replace('Good', name)}{body}"
        for name, (flag, body, _) in names.items()
    }
    imports = "".join(f"import {name}\n" for name in (*names, "Good"))
    files["Everything.agda"] = f"module Everything where\n{imports}"
    receipt = gate(agda_project(tmp_path, files))
    assert receipt.verdict == "green"
    assert {each.file: each.rule for each in receipt.findings} == {
        f"{name}.agda": rule for name, (*_, rule) in names.items()
    }


def test_unsafe_flags_outside_the_modules(tmp_path):
    files = {"lib.agda-lib": "name: lib\ninclude: .\n-- not --rewriting\nflags: --type-in-type\n"}
    receipt = gate(agda_project(tmp_path, files, settings("agda --no-termination-check Good.agda")))
    assert places(receipt) == [("unsafe-flag", None, None), ("unsafe-flag", "lib.agda-lib", 4)]


def test_safe_after_the_header_does_not_stop_a_postulate(tmp_path, agda_2_8):
    late = {"Good.agda": "module Good where\n{-# OPTIONS --safe #-}\npostulate A : Set\n"}
    receipt = gate(agda_project(tmp_path, late, settings("agda Good.agda")))
    assert (receipt.verdict, rules(receipt)) == ("green", {"late-options", "postulate"})


def test_assumptions_new_since_head_come_first(tmp_path):
    files = {
        "A.agda": "module A where\npostulate Old : Set\n",
        "B.agda": "module B where\npostulate\n  Grown : Set\n",
        "Moved.agda": "module Moved where\npostulate Same : Set\n",
        **settings("for m in *.agda; do agda $m || exit; done"),
    }
    project = agda_project(tmp_path, files)
    project.write({"Good.agda": GOOD + "-- postulate\npostulate New : Set\n"})
    project.write({"B.agda": files["B.agda"] + "  More : Set\n"})
    project.replace("Moved.agda", "postulate", "\n\npostulate")
    receipt = gate(project)
    found = [(each.file, each.line, each.message.startswith("New")) for each in receipt.findings]
    assert found == [
        ("B.agda", 2, True),
        ("Good.agda", 4, True),
        ("A.agda", 2, False),
        ("Moved.agda", 4, False),
    ]
    assert summarise(receipt)[1].startswith("B.agda:2: postulate: New since HEAD")


SKIPPED = ["```Agda", "``` agda", "~~~agda", '```agda title="x"', "```{.agda}", "```text\n```agda"]
CHECKED = ["```", "  ```agda", "<!--\n```agda"]


@pytest.mark.parametrize("fence", SKIPPED + CHECKED)
def test_a_fence_is_reported_exactly_when_agda_skips_it(tmp_path, each_agda, fence):
    closing = "~~~" if "~" in fence else "```"
    text = f"A postulate.\n```agda\nmodule L where\n```\n{fence}\nx = absent\n{closing}\n"
    receipt = gate(
        agda_project(
            tmp_path, {"L.lagda.md": text}, settings("agda L.lagda.md", exclude=["Good.agda"])
        )
    )
    if fence in CHECKED:
        assert receipt.verdict == "red"
    else:
        assert places(receipt) == [("skipped-fence", "L.lagda.md", 5 + fence.count("\n"))]


def test_a_literate_file_without_code(tmp_path, agda_2_8):
    receipt = gate(agda_project(tmp_path, {"L.lagda.md": "Prose.\n"}, settings("agda L.lagda.md")))
    assert "no-code" in rules(receipt)


def test_a_linked_module_counts_as_checked(tmp_path, each_agda):
    files = {"README.md": "```agda\nmodule Readme where\nimport Good\n```\n"}
    project = agda_project(tmp_path, files, settings("agda Everything.agda"))
    project.write({"Everything.agda": "import Readme\n"})
    (project.root / "Readme.lagda.md").symlink_to("README.md")
    for _ in ("cold", "warm"):
        receipt = gate(project)
        assert (receipt.verdict, receipt.findings, receipt.coverage.checked) == ("green", (), 3)


def test_build_library_covers_every_file(tmp_path, agda_2_8):
    files = {"Other.agda": "module Other where\n", **settings("agda --build-library")}
    project = agda_project(tmp_path, files)
    assert [gate(project).coverage.checked for _ in ("cold", "warm")] == [2, 2]


def test_an_ignored_import_is_outside_the_tree_unless_declared(tmp_path):
    files = {".gitignore": "_build\nGood.agda\n", "Everything.agda": "import Good\n"}
    project = agda_project(tmp_path, files)
    assert places(gate(project)) == [("outside-tree", "Good.agda", None)]
    project.write(settings(watch=False))
    assert rules(gate(project)) == {"checker-unseen", "outside-tree"}
    project.write(settings(outputs=["Good.agda"]))
    assert gate(project).findings == ()


def test_a_receipt_stays_small_with_many_findings(tmp_path):
    many = GOOD + "".join(f"postulate A{number} : Set\n" for number in range(500))
    receipt = gate(agda_project(tmp_path, {"Good.agda": many}, settings("agda Good.agda")))
    assert (receipt.finding_counts, len(receipt.findings)) == ({"postulate": 500}, 50)
    assert any(line.startswith("and 490 more findings") for line in summarise(receipt))
