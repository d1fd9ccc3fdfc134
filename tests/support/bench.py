"""A small library in which a lemma can be reached in many ways, and the suite mined from it."""

import pytest

from agentkit.bench.mining import MiningOptions, mine
from agentkit.bench.station import close_stations
from agentkit.bench.suite import read_suite
from agentkit.process.task import Task
from agentkit.project.project import open_project
from tests.support.repository import Repository

BASE = """\
{-# OPTIONS --without-K #-}
module Base where
open import Agda.Builtin.Nat public
open import Agda.Builtin.Equality public
data ⊥ : Set where
cong : {A B : Set} {x y : A} (f : A → B) → x ≡ y → f x ≡ f y
cong f refl = refl
trans : {A : Set} {x y z : A} → x ≡ y → y ≡ z → x ≡ z
trans refl q = q
"""
LEMMAS = """\
{-# OPTIONS --without-K #-}
module Lemmas where
open import Base

+-zero : (n : Nat) → n + 0 ≡ n
+-zero zero = refl
+-zero (suc n) = cong suc (+-zero n)

same : Nat → Nat
same zero = zero
same (suc n) = suc (same n)

copy : Nat → Nat
copy n = same n

copy-id : (n : Nat) → copy n ≡ n
copy-id zero = refl
copy-id (suc n) = cong suc (copy-id n)

later : (n : Nat) → 0 + n ≡ n
later n = refl
"""
TWIN = """\
{-# OPTIONS --without-K #-}
module Twin where
open import Base
RightUnit : (Nat → Nat → Nat) → Nat → Set
RightUnit _∙_ e = ∀ {x} → (x ∙ e) ≡ x
unit : RightUnit _+_ zero
unit {zero} = refl
unit {suc x} = cong suc (unit {x})
"""
USER = """\
{-# OPTIONS --without-K #-}
module User where
open import Base
open import Lemmas public using () renaming (+-zero to renamed)
record Unital : Set where
  field law : (n : Nat) → n + 0 ≡ n
bundle : Unital
bundle = record { law = renamed }
instance
  found : Unital
  found = bundle
twice : (n : Nat) → (n + 0) + 0 ≡ n
twice n = trans (renamed (n + 0)) (renamed n)
"""
AXIOMS = """\
{-# OPTIONS --without-K #-}
module Axioms where
postulate anything : {A : Set} → A
"""
MODULES = {"Base": BASE, "Lemmas": LEMMAS, "Twin": TWIN, "User": USER, "Axioms": AXIOMS}


def toy_library(root, modules=MODULES, fields=""):
    files = {f"src/{name}.agda": text for name, text in modules.items()}
    files |= {"toy.agda-lib": f"name: toy\ninclude: src\n{fields}", ".gitignore": "_build\n"}
    return Repository.create(root, files)


def mined(repo, folder, **options):
    mine(open_project(repo.root), folder, MiningOptions(**{"count": 100, **options}), Task())
    return read_suite(folder)


def by_hole(suite):
    return {each.obligation.hole: each for each in suite.problems}


@pytest.fixture
def shared_cache(agda_2_8, tmp_path_factory, monkeypatch):
    """One for the session, so that Agda's builtins are indexed once."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "index-cache"))


@pytest.fixture(scope="session")
def toys():
    """Filled by the first test that needs it, since only a test has an empty HOME."""
    yield []
    close_stations()


@pytest.fixture
def toy(shared_cache, toys, tmp_path_factory):
    """The library and its suite. Tests share them, and change neither."""
    if not toys:
        folder = tmp_path_factory.mktemp("toy")
        repo = toy_library(folder / "toy")
        toys.extend((repo, mined(repo, folder / "suite")))
    return tuple(toys)
