"""Figures held against the facts of any kind of run, in prose and in links."""

import re

import pytest
from msgspec.structs import replace

from agentkit.index.indexer import Indexer
from agentkit.process.task import Task
from agentkit.project.project import open_project
from agentkit.runs.benchmark import Attempt, BenchmarkRun
from agentkit.runs.facts import Fact
from agentkit.runs.identity import now
from agentkit.runs.kinds import KINDS
from agentkit.runs.receipt import Coverage
from agentkit.runs.record import Record
from tests.support.programs import require
from tests.support.reports import calls, calls_run, edit, judged, receipt

GATE = {
    "seconds": 65.0,
    "checker": "agda",
    "coverage": Coverage(checked=344, total=371),
    "warnings": {"UserWarning": 951},
    "finding_counts": {"postulate": 1, "unsafe-pragma": 1},
}
STATUSES = ["solved"] * 47 + ["restated"] * 4 + ["exhausted"] * 4
BENCHMARK = BenchmarkRun(
    id="suite-1",
    started=now(),
    harness="agent-bench",
    attempts=tuple(
        Attempt(
            obligation=str(number),
            tier="routine" if number < 20 else "compositional",
            stratum="stdlib" if number < 50 else "algebras",
            solved=status == "solved",
            status=status,
        )
        for number, status in enumerate(STATUSES)
    ),
)
NINE = calls_run([*calls("check_file", 7), *calls("check_file", 2, "rejected")])
SIXTEEN = calls_run([*calls("check_file", 12), *calls("check_file", 4, "rejected")])
REFUSED = calls_run(calls("type_of", 1, "refused"))
GREEN = receipt(**GATE)
AXIOM = receipt(checker="narya", finding_counts={"axiom": 1})
ADMITTED = receipt(checker="rocq", finding_counts={"admitted": 1})


class Review(Record, frozen=True, kw_only=True, tag="inspection"):
    """A kind that the grammar has never heard of."""

    subjects = "inspection"
    supersedes = True
    changed: int

    def checkable_facts(self):
        words = ("statement", "changed change altered")
        phrase = "{} statement(s) changed"
        yield Fact(
            key="changed", value=self.changed, phrase=phrase, words=words, needs_subject=False
        )
        names = frozenset({"Nat.+-comm"})
        yield Fact(key="new", value=names, phrase="added {}", words=("added",), needs_subject=False)


REVIEW = Review(id="inspection-1", started=now(), changed=1)


def statuses(sentence, *runs):
    return {status for _, status in judged(sentence, *runs)}


@pytest.mark.parametrize(
    ("run", "false", "true"),
    [
        (GREEN, "There are no postulates.", "There is at least one postulate."),
        (GREEN, "There are no axioms.", "There is at least one axiom."),
        (AXIOM, "There are no postulates.", "There is one axiom."),
        (ADMITTED, "There are no sorries.", "There is one admitted proof."),
        (GREEN, "The gate had no findings.", "The gate had two findings."),
        (GREEN, "The gate took 5 s.", "The gate took 65 s."),
        (GREEN, "The gate passed in 3 min.", "The gate passed in about a minute."),
        (GREEN, "The gate checked all 371 files.", "The gate checked 344 of 371 files."),
        (GREEN, "The gate checked every file.", "The gate left 27 files unchecked."),
        (GREEN, "The gate passed with no warnings.", "The gate passed with 951 warnings."),
        (GREEN, "The gate passed without warnings.", "The gate passed without errors."),
        (GREEN, "The gate ran 9 times.", "The gate ran once."),
        (GREEN, "I ran `make check` nine times.", "I ran `make check` once."),
        (NINE, "`check_file` 9 times: 9 successes.", "`check_file` 9 times: 7 successes."),
        (NINE, "`check_file` 9 times; no failures.", "`check_file` 9 times; two failures."),
        (SIXTEEN, "5 of the 16 calls failed.", "4 of the 16 calls failed."),
        (SIXTEEN, "3 of the 16 calls failed.", "12 of the 16 calls passed."),
        (REFUSED, "It called the server ten times.", "It called the server once."),
        (REFUSED, "The call passed.", "The call was refused."),
        (BENCHMARK, "It solved 55 of 55.", "It solved 47 of 55."),
        (BENCHMARK, "The agent solved 47 of 60.", "The benchmark has 55 obligations."),
        (BENCHMARK, "It solved 47, with none restated.", "It solved 47, with 4 restated."),
        (BENCHMARK, "`suite-1` solved 30 routine obligations.", "It solved 20/20 in `routine`."),
        (BENCHMARK, "In `suite-1`, 50 were solved.", "It solved 47 of 50 in the stdlib stratum."),
        (REVIEW, "No statement changed.", "One statement changed."),
        (REVIEW, "The inspection found 3 changed statements.", "It found one changed statement."),
        (REVIEW, "I added `foo-comm`.", "I added `+-comm`."),
    ],
)
def test_a_false_figure_is_refused_and_the_true_one_supported(monkeypatch, run, false, true):
    monkeypatch.setitem(KINDS, "inspection", Review)
    assert "contradicted" in statuses(false, run)
    assert statuses(true, run) == {"supported"}


@pytest.mark.parametrize(
    "sentence",
    [
        "The new module has no postulates.",
        "I added no postulates.",
        "The gate checked 43 modules.",
        "The first gate, from the shell, took 4 min.",
        "The gate gave 3 warnings in the new module.",
        "The gate has 4 stages.",
        "`check_file` did 35 laps.",
    ],
)
def test_a_doubtful_figure_is_flagged(sentence):
    assert statuses(sentence, GREEN, NINE) == {"unverified"}


@pytest.mark.parametrize(
    "sentence",
    [
        "The change adds 900 lines to 14 files, for issue 371.",
        "With a warm cache the gate would take 5 s.",
        "From the shell, `agda` took 5 s.",
    ],
)
def test_other_figures_are_left_alone(sentence):
    assert statuses(sentence, GREEN, NINE) == set()


def test_none_speaks_of_the_last_gate():
    earlier = receipt(minutes_ago=30, seconds=5.0)
    assert "contradicted" in statuses("The gate had no warnings.", earlier, GREEN)
    assert statuses("The first gate took 5 s.", earlier, GREEN) == {"supported"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`check_file` 7 times. After lunch, `check_file` twice more.", {"supported"}),
        ("`check_file` 7 times. After lunch, `check_file` four more times.", {"unverified"}),
        ("`check_file` 9 times: five on one file and four on another.", {"supported"}),
        ("`check_file` 9 times: five on one file and two on another.", {"supported", "unverified"}),
    ],
)
def test_parts_are_confirmed_by_their_sum(text, expected):
    assert statuses(text, NINE) == expected


def test_a_later_section_may_complete_a_count(desk, logged):
    desk.write(Tools_used="`check_file` 10 times.", What_worked="I ran `check_file` twice on it.")
    assert desk.rules() == ["claim-unverified"]


def test_a_finding_gives_the_true_figure(desk):
    desk.store(receipt(sources=desk.sources, **GATE))
    desk.write(What_worked="The gate checked all 371 files.")
    (finding,) = desk.check()["findings"]
    assert (finding["rule"], finding["logged"]) == ("claim-fact", "344 of 371 files checked")


def test_an_alert_is_the_authors_own_text(desk):
    desk.store(receipt("red", sources=desk.sources))
    path = desk.write(What_worked="See this.\n\n   > [!NOTE]\n   > The gate passed.")
    assert desk.rules() == ["claim-gate"]
    edit(path, "[!NOTE]", "As it said:")
    assert desk.rules() == []


def test_a_benchmarks_totals_are_not_taken_for_one_attempts():
    attempts = (
        replace(each, turns=2, cost_usd=0.1, original_in_view=number < 5)
        for number, each in enumerate(BENCHMARK.attempts)
    )
    run = replace(BENCHMARK, seconds=600.0, attempts=tuple(attempts))
    for sentence, status in {
        "The benchmark cost 5.50 USD in all.": "supported",
        "The solver took 90 turns in total.": "contradicted",
        "The benchmark had 2 anomalies.": "contradicted",
        "In the benchmark, 5 were solved with the original in view.": "supported",
        "The solver took 10 s for the hardest lemma.": "unverified",
    }.items():
        assert statuses(sentence, run) == {status}, sentence


def test_a_table_is_read_by_its_labels(desk, logged):
    desk.store(BENCHMARK)
    table = "Results.\n\n   |Tier|Solved|\n   |-|-|\n   |routine|20|\n   |compositional|30/35|\n"
    desk.write("--run", "suite-1", What_worked=table)
    assert [each["logged"] for each in desk.check()["findings"]] == [
        "27 of 35 solved in `compositional`"
    ]


def test_a_name_that_no_source_spells_was_not_proved(desk, logged):
    desk.repo.write({"B.agda": "module B where\nbar-comm = _\n"})
    path = desk.write(What_worked="I proved `foo-comm`.")
    assert desk.rules() == ["claim-fact"]
    edit(path, "foo-comm", "B.bar-comm")
    assert desk.rules() == []


@pytest.mark.slow
def test_the_index_tells_a_declaration_from_a_mention(desk, logged):
    require("agda")
    source = "module B where\n-- foo-comm\nBar : Set₁\nBar = Aid\n  where\n  Aid = Set\n"
    desk.repo.write({"B.agda": source, "b.agda-lib": "name: b\ninclude: .\n"})
    path = desk.write(What_worked="I proved `foo-comm`.")
    assert desk.rules() == []
    Indexer(open_project()).refresh(Task())
    assert desk.rules() == ["claim-fact"]
    edit(path, "`foo-comm`", "`B.Bar` and `Aid`")
    assert desk.rules() == []


def test_every_printed_link_holds_until_its_figure_changes(desk, logged):
    desk.store(receipt(sources=desk.sources, **GATE), BENCHMARK, calls_run(calls("type_of")))
    path = desk.write("--run", "suite-1")
    links = [each["link"] for each in desk.report("facts", "--json").json["facts"]]
    assert "[3 `type_of` calls](runs/#type_of.calls)" in desk.report("facts", path).stdout
    clean = path.read_text()

    def check(links):
        path.write_text(clean.replace("About even.", "See.\n\n" + "\n\n".join(links)))
        return [each["status"] for each in desk.check()["claims"] if each["kind"] == "link"]

    assert check(links) == ["supported"] * len(links)
    assert [each["message"] for each in desk.check()["findings"]] == []
    numbered = [link for link in links if re.match(r"\[(exit |at least )?\d", link)]
    wrong = [re.sub(r"\d+", lambda n: str(int(n[0]) + 1), link, count=1) for link in numbered]
    assert check(wrong) == ["contradicted"] * len(wrong)


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("It was [green](runs/{gate}.json#verdict).", ["claim-link"]),
        ("It [failed](runs/{gate}.json#verdict).", []),
        ("[12](runs/{calls}.json#no-such-fact).", ["claim-link"]),
        ("[Some calls](runs/{calls}.json#calls).", ["claim-unverified"]),
        ("`type_of` ran [12 times](runs/{calls}.json#check_file.calls).", ["claim-calls"]),
        ("`check_file` ran [12 times][n].\n\n[n]: runs/{calls}.json#check_file.calls\n", []),
    ],
)
def test_a_link_is_checked_exactly(desk, logged, text, rules):
    gate = desk.store(receipt("red", sources=desk.sources))
    desk.write(What_worked=text.format(gate=gate.id, calls=logged.id))
    assert desk.rules() == rules


def test_the_scaffold_offers_links(desk, logged):
    path = desk.report("new", "lemma", "--json").json["path"]
    bound = [each for each in desk.check(path)["claims"] if each["kind"] == "link"]
    assert [(each["low"], each["status"]) for each in bound] == [
        (12, "supported"),
        (2, "supported"),
    ]
