"""Seeded mutations of the example library: the server's verdicts against batch Agda's own.

Batch Agda judges a copy with an interface cache of its own, and the tests read its output without
agentkit's parsers. AGENTKIT_TEST_MUTATIONS sets the number of rounds.
"""

import os
import random
import re
import shutil
from collections import Counter

import pytest

from tests.support.repository import Repository
from tests.support.served import ADDITION, EQUALITY, ORDER

ROUNDS = int(os.environ.get("AGENTKIT_TEST_MUTATIONS", "14"))
MODULES = (ADDITION, EQUALITY, ORDER)
TERMS = ("refl", "z≤n", "_", "?", "zero", "n", "trans {!!} {!!}", "s≤s _", "≤-refl", "sym _")
CLAUSE = re.compile(r"(?m)^(?!m <)(\S.*?) += (.+)$")
ONLY_HOLES = re.compile(
    r"( *Checking .*\n)*(.*\[UnsolvedInteractionMetas\]\n)?Unsolved interaction.*(\n  /.*)+"
)


@pytest.fixture
def judge(tree):
    copy = Repository(shutil.copytree(tree.root, f"{tree.root}-judge"))

    def judge(module, text=None):
        for name in MODULES:
            copy.write({name: text if text and name == module else tree.read(name)})
        return copy.run("agda", module)

    return judge


def mutate(text, rng):
    clause = rng.choice(list(CLAUSE.finditer(text)))
    line = rng.choice(
        [
            f"{clause[1]} = {rng.choice(TERMS)}",
            f"{clause[1]} = {clause[1]}",
            f"{clause[0]}\n{clause[0]}",
            f"{clause[0]} -- {{! ? !}}",
            f"{clause[0]} )",
            "",
        ]
    )
    return text[: clause.start()] + line + text[clause.end() :]


def test_check_file_exits_as_batch_agda_does(server, tree, judge):
    rng, codes = random.Random(7), Counter()
    for _ in range(ROUNDS):
        changed = rng.choice(MODULES)
        # Addition imports Equality, so a change may also lie in an import.
        checked = rng.choice([ADDITION, changed]) if changed == EQUALITY else changed
        original = tree.read(changed)
        tree.write({changed: mutate(original, rng)})
        answer = server.call("check_file", filePath=tree.root / checked)
        expected = judge(checked).returncode
        assert answer["verdict"]["exitCode"] == expected, tree.read(changed)
        assert answer["success"] == (expected == 0)
        assert answer["success"] or answer["diagnostics"][0]["severity"] == "error"
        codes[expected] += 1
        tree.write({changed: original})
    assert set(codes) == {0, 42}


def test_fill_hole_is_ok_exactly_where_batch_agda_finds_only_holes(server, tree, judge):
    rng, statuses = random.Random(11), Counter()
    for _ in range(ROUNDS):
        module = rng.choice(MODULES)
        original = tree.read(module)
        clauses = list(CLAUSE.finditer(original))
        *others, tried = rng.sample(clauses, rng.choice([1, 2]))
        candidate = rng.choice([tried[2], tried[1], rng.choice(TERMS), rng.choice(TERMS)])
        hole = rng.choice(["?", "{! !}", f"{{! {tried[2]} !}}"])

        def with_term(term, text=original, tried=tried, others=others):
            for clause in sorted([tried, *others], key=lambda each: -each.start()):
                text = (
                    text[: clause.start(2)]
                    + (term if clause is tried else "?")
                    + text[clause.end() :]
                )
            return text

        tree.write({module: with_term(hole)})
        line = original.count("\n", 0, tried.start()) + 1
        answer = server.call(
            "fill_hole", filePath=tree.root / module, candidate=candidate, line=line
        )
        batch = judge(module, with_term(candidate))
        acceptable = batch.returncode == 0 or bool(ONLY_HOLES.fullmatch(batch.stdout.strip()))
        story = f"{with_term(candidate)}\n{batch.stdout}"
        if answer["verdict"]["exitCode"] is None:
            assert "Not in scope" in batch.stdout, story
        else:
            assert answer["verdict"]["exitCode"] == batch.returncode, story
        assert (answer["status"] == "ok") == acceptable, story
        if acceptable:
            assert answer["remainingHoles"] == batch.stdout.count("\n  /"), story
        if answer["status"] == "undetermined":
            assert "Unsolved metas" in batch.stdout and "Termination" not in batch.stdout, story
        statuses[answer["status"]] += 1
        tree.write({module: original})
    assert statuses["ok"] and statuses["type_error"]


def has_only_holes(batch):
    return batch.returncode == 0 or bool(ONLY_HOLES.fullmatch(batch.stdout.strip()))


def with_body(text, clause, body):
    return text[: clause.start(2)] + body + text[clause.end() :]


def test_try_terms_and_split_offer_nothing_that_batch_agda_rejects(every_agda, library, direct):
    rng, seen, tools = random.Random(13), Counter(), direct(library.root)
    copy = Repository(shutil.copytree(library.root, f"{library.root}-judge"))

    def batch(module, text):
        copy.write({name: text if name == module else library.read(name) for name in MODULES})
        return copy.run("agda", module)

    for _ in range(ROUNDS // 2):
        module = rng.choice(MODULES)
        original = library.read(module)
        clause = rng.choice(list(CLAUSE.finditer(original)))
        library.write({module: with_body(original, clause, "{!!}")})
        terms = [clause[2], clause[1], *rng.sample(TERMS, 5)]
        results = tools("try_terms", filePath=module, terms=terms)["results"]
        assert results[0]["fits"] == "yes", results[0]
        # Batch Agda judges each offer, and one refusal.
        refused = rng.choice([each for each in results if each["fits"] in ("no", "undecided")])
        for each in (
            refused,
            *(each for each in results[1:] if each["fits"] in ("yes", "partial")),
        ):
            run = batch(module, with_body(original, clause, each["term"]))
            assert (run.returncode == 0) == (each["fits"] == "yes"), (each, run.stdout)
            assert has_only_holes(run) == (each is not refused), (each, run.stdout)
            seen[each["fits"]] += 1
        variable = rng.choice([*re.findall(r"\b[a-z]\b", clause[1]), ""])
        if tools("split", filePath=module, variables=variable, apply=True).get("applied"):
            run = batch(module, library.read(module))
            assert has_only_holes(run), run.stdout
            seen["split"] += 1
        library.write({module: original})
    assert seen["split"] and seen["no"] and seen["partial"]
