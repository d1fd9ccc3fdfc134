"""The kept Agda's tools on agda-algebras, beside the batch runs that they save."""

import itertools
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Result, duration, isolated_environment, seconds_of, side_by_side
from benchmarks.server import copy_of_agda_algebras, served

MODULE = "src/Scratch.agda"
TEXT = """{{-# OPTIONS --cubical-compatible --exact-split --safe #-}}
module Scratch where
open import Level using (Level)
open import Data.Product using (_,_; proj₁; proj₂)
open import Overture using (Signature)
open import Setoid.Algebras
open import Setoid.Homomorphisms
open import Setoid.Subalgebras
module _ {{𝓞 𝓥 α ρ : Level}} {{𝑆 : Signature 𝓞 𝓥}} {{𝑨 𝑩 𝑪 : Algebra {{𝑆 = 𝑆}} α ρ}} where
  chain{edit} : 𝑨 ≅ 𝑩 → 𝑪 ≅ 𝑩 → 𝑨 ≅ 𝑪
  chain{edit} p q = {body}
"""
PROOF = "≅-trans p (≅-sym q)"
TERMS = [
    *(
        f"≅-trans {left} {right}"
        for left in ("p", "q", "(≅-sym p)", "?")
        for right in ("p", "q", "(≅-sym q)", "?")
    ),
    *("p", "≅-refl", "≅-sym (≅-trans q (≅-sym p))", "≅-trns p q"),
]
ROUNDS = 3


def run(scratch: Path) -> Iterator[Result]:
    library, edits = copy_of_agda_algebras(scratch), itertools.count()
    with served(library, isolated_environment(scratch)) as call:

        def after_edit(tool: str, expected: str, body: str = PROOF) -> float:
            (library / MODULE).write_text(TEXT.format(edit=next(edits), body=body), "utf-8")
            return seconds_of(partial(call, tool, expected, filePath=MODULE))

        load = partial(after_edit, "load_file", "complete")
        load()
        ours, peer = side_by_side(load, partial(after_edit, "check_file", "success"), rounds=ROUNDS)
        yield _result("load_file after an edit", ours, "check_file", peer, 3)

        after_edit("load_file", "goals", "{!!}")

        def timing(tool: str, expected: str, **arguments: object) -> float:
            return seconds_of(partial(call, tool, expected, filePath=MODULE, **arguments))

        # Each candidate differs, or Agda would take the last trial's interface.
        terms, typo, batch = side_by_side(
            partial(timing, "try_terms", "results", terms=TERMS),
            partial(timing, "fill_hole", "diagnostics", candidate="≅-trns p q"),
            lambda: timing("fill_hole", "checkedFromSource", candidate=f"{PROOF} -- {next(edits)}"),
            rounds=ROUNDS,
        )
        yield _result("Twenty try_terms", terms, "one batch fill_hole", batch, 10)
        yield _result("A scope error in fill_hole", typo, "one batch fill_hole", batch, 20)


def _result(case: str, ours: float, peer: str, theirs: float, factor: int) -> Result:
    return Result(
        case=case,
        ours=duration(ours),
        peer=f"{peer} {duration(theirs)}",
        ratio=f"{theirs / ours:.1f} times as fast",
        target=f"at least {factor}",
        met=theirs / ours >= factor,
    )
