"""`lookup`, the outline and `corpus export`."""

import gzip
import hashlib
import json

import pytest

from agentkit.drivers.registry import Drivers
from agentkit.index.outline import outline
from agentkit.project.checkout import find_checkout
from tests.support.installing import cli
from tests.support.repository import Repository

TRUSTING = """\
{-# OPTIONS --rewriting #-}
module Trusting where
open import Agda.Builtin.Nat
open import Agda.Builtin.Equality
open import Agda.Builtin.Equality.Rewrite
open import Agda.Builtin.TrustMe
postulate rule : ∀ n → n * 0 ≡ 0
{-# REWRITE rule #-}
module _ (h : 0 ≡ 1) where
  false : 1 ≡ 3
  false = loop where
    {-# TERMINATING #-}
    loop : 1 ≡ 3
    loop = primTrustMe
sym : Nat
sym = 0
"""


def test_lookup(agda_2_8, library):
    library.write({"src/Trusting.agda": TRUSTING})
    found = cli(library, "lookup", "cong", "--json").json
    assert (found["name"], found["file"], found["line"]) == (
        "Peano.Equality.cong",
        "src/Peano/Equality.lagda.md",
        18,
    )
    assert found["source"].endswith("cong f refl = refl")
    assert found["used_by"] == [f"Peano.Addition.+-{law}" for law in ("zero", "suc", "assoc")]
    assert (found["assumptions"], found["unknown"]) == ([], [])

    found = cli(library, "lookup", "Trusting.false", "--json").json
    assert found["parameters"] == ["(h : 0 ≡ 1)"]
    assert found["assumptions"] == [
        {"name": "Agda.Builtin.TrustMe.primTrustMe", "kind": "primitive"},
        {"name": "Trusting", "kind": "option", "detail": "--rewriting"},
        {"name": "Trusting.false.loop", "kind": "pragma", "detail": "TERMINATING"},
        {"name": "Trusting.rule", "kind": "postulate"},
        {"name": "Trusting.rule", "kind": "rewrite"},
    ]

    assert "Peano.Order._≤_.z≤n : " in cli(library, "lookup", "Order.z≤n").stdout
    assert "Agda.Builtin.Equality._≡_ : " in cli(library, "lookup", "Peano.Equality._≡_").stdout
    assert "Peano.Addition.+-assoc" in cli(library, "lookup", "+-asoc", expect=2).stderr
    assert "Trusting.sym, Peano.Equality.sym" in cli(library, "lookup", "sym", expect=2).stderr


def test_an_outline_needs_no_checker(repo):
    text = (
        "module A (n : N) where\nopen import B using (b)\nmodule _ (m : N) where\n  f : T\n  f = ?"
    )
    repo.write({"A.agda": text})
    with Drivers(find_checkout(repo.root)) as drivers:
        found = outline(drivers, repo.root / "A.agda")
    assert (found.module, found.parameters) == ("A", "(n : N)")
    assert [(each.line, each.text) for each in found.imports] == [(2, "open import B using (b)")]
    (f,) = found.declarations
    assert (f.name, f.line, f.end_line, f.parameters, f.has_holes) == (
        "f",
        4,
        5,
        ("(m : N)",),
        True,
    )


def test_two_clones_export_the_same_corpus(agda_2_8, library, tmp_path, home):
    library.write({"LICENSE": "MIT License\n\nText.", "src/Bad.agda": "module Bad where\nx = y\n"})
    library.commit("License it")
    clone = Repository(tmp_path / "elsewhere/clone")
    library.git("clone", "--quiet", ".", clone.root)
    library.git("remote", "add", "origin", "https://user:secret@example.org/owner/peano.git")
    digest = cli(library, "corpus", "export", "out", "--json").json["digest"]
    assert cli(library, "corpus", "export", "out", "--json").json["missing"] == ["Bad"]
    assert cli(clone, "corpus", "export", "out", "--json").json["digest"] == digest

    data = (library.root / "out/corpus.jsonl").read_bytes()
    assert hashlib.sha256(data).hexdigest() == digest
    assert gzip.decompress((library.root / "out/corpus.jsonl.gz").read_bytes()) == data
    rows = {row["prettyQname"]: row for row in map(json.loads, data.splitlines())}
    row = rows["Peano.Addition.+-zero"]
    assert row["body"] == "+-zero zero    = refl\n+-zero (suc n) = cong suc (+-zero n)"
    assert "Peano.Equality.cong" in set(row["proofDependencies"]) - set(row["dependencies"])
    assert row["typeAst"]["arguments"][1]["head"] == "Agda.Builtin.Equality._≡_"

    provenance = json.loads(library.read("out/provenance.json"))
    assert provenance["corpus"]["rows"] == len(rows)
    assert provenance["source"]["remote"] == "https://example.org/owner/peano.git"
    assert provenance["source"]["workingTreeDirty"] is False
    card = library.read("out/README.md")
    assert all(each in card for each in ("MIT License", library.git("rev-parse", "HEAD"), "`Bad`"))
    for repo in (library, clone):
        for name in ("provenance.json", "coverage.json", "README.md", "corpus.jsonl"):
            assert str(tmp_path.parent) not in repo.read(f"out/{name}")


@pytest.mark.parametrize("folder", [".", "README.md"])
def test_an_export_replaces_no_file_of_the_users(repo, folder):
    repo.write({"README.md": "Mine"})
    assert "Name a new or empty folder" in cli(repo, "corpus", "export", folder, expect=2).stderr


def test_a_project_without_sources_is_refused(repo):
    assert "no Agda library" in cli(repo, "index", expect=2).stderr
