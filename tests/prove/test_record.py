"""The run, without Agda."""

from datetime import UTC, datetime

import msgspec

from agentkit.runs.proof import Event, Exclusion, Ledger, Outcome, ProofRun
from agentkit.runs.redaction import Disclosure
from agentkit.site.page import run_page
from tests.support.record import Record

LEDGER = Ledger(
    ending="found",
    probes=7,
    proposed=("secret-lemma",),
    excluded=(Exclusion(name="secret-twin", reason="statement", because="secret-name"),),
    events=(Event(at=0.5, probes=3, goal=0, tactic="cases", outcome="proposed", text="<b>text"),),
)
RUN = ProofRun(
    id="proof-20260301-100000-abcdef",
    started=datetime(2026, 3, 1, 10, tzinfo=UTC),
    project="acme/proofs",
    file="src/secret.agda",
    goals=(
        Outcome(name="secret-name", line=3, status="solved", proof="<b>text", ledger=LEDGER),
        Outcome(name="other", line=9, status="open", partial="<b>text", remaining=("<b>text",)),
    ),
)


def test_a_cited_copy_has_no_source_text_and_a_private_one_no_names():
    public, private = (
        msgspec.json.encode(RUN.redacted(Disclosure(names=names))) for names in (True, False)
    )

    assert b"<b>text" not in public
    assert b"secret-twin" in public
    assert b"secret" not in private


def test_its_facts_count_holes_and_name_what_was_proved():
    facts = {each.key: each.describe() for each in RUN.checkable_facts()}

    assert facts["solved"] == "1 of 2 holes solved"
    assert facts["proved"] == "proved `secret-name`"


def test_the_site_shows_each_step_and_exclusion_as_text(tmp_path):
    record = Record.create(tmp_path / "record")
    record.report(runs=[RUN])

    page = record.draft()[run_page(RUN.id)]

    assert "secret-twin has the statement of secret-name" in page.words
    assert page.all("tr")[-1].cells[-3:] == ["cases", "proposed", "<b>text"]
