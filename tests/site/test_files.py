"""ADRs as people name them, and Markdown as GitHub renders it."""

import pytest

from agentkit.project.project import open_project
from agentkit.reports.adr_scaffold import new_adr

PAGE = "adrs/001-choice"


def test_every_file_among_the_adrs_is_shown_or_named(record):
    shown = ["20260105-a.md", "20260105-b.md", "2026-01-06-b.md", "ADR-003-c.md", "0004_d.md"]
    shown += ["adr005.MD", "core/003-e.markdown", "007-f/README.md"]
    record.write({f"docs/adr/{name}": f"# Title {n}\n" for n, name in enumerate(shown)})
    record.write({"docs/adr/setoids.md": "# Title 8\n\nStatus: accepted\n"})
    others = ["README.md", "000-template.md", "figure.png", "notes.md", "009-g.rst"]
    record.write({f"docs/adr/{name}": "# Other\n" for name in others})
    site = record.draft()
    entries = site["adrs/index"].all("li")
    titles = [entry.one(".ak-entry").words.partition(": ")[2] for entry in entries]
    assert sorted(titles) == [f"Title {n}" for n in range(9)]
    assert "2026-01-05" in site["adrs/20260105-a"].one(".ak-standing").words
    assert [(each.path.name, each.rule) for each in site.warnings] == [
        ("009-g.rst", "adr-skipped"),
        ("notes.md", "adr-skipped"),
    ]


def test_a_number_that_two_subfolders_use_links_to_neither(record):
    record.adr("002", folder="docs/adr/core")
    record.adr("002", folder="docs/adr/tools")
    record.adr("001", "See ADR-002.")
    assert record.draft()[PAGE].one(".ak-prose").links == []


def test_an_adr_that_is_still_a_scaffold_is_refused(record, refusal):
    new_adr(open_project(record.root), "Later")
    assert {(path, rule) for path, _, rule in refusal()} == {("docs/adr/001-later.md", "fill-left")}


@pytest.mark.parametrize(
    ("text", "words", "anchor"),
    [
        ("So.[^1]\n\n[^1]: Ibid.", "So.11Ibid.", "note-1"),
        ('[Go](#here)\n\n<a id="here"></a>There', "GoThere", "a-here"),
        ("[Go](#user-content-x) <a name='x'>here</a>", "Go here", "a-x"),
        ('[Go](#x) <h2 id="x">', 'Go <h2 id="x">', "a-x"),
        ("[up](#top)", "up", None),
        ("[up](#)", "up", None),
        ("[lines](001-choice.md?plain=1#L3-L5)", "lines", None),
    ],
)
def test_a_link_within_a_page_leads_to_its_place(record, text, words, anchor):
    record.adr("001", text)
    prose = record.draft()[PAGE].one(".ak-prose")
    assert prose.words.endswith(f"Decision{words}")
    assert [href for _, href in prose.links] == [f"site:{PAGE}" + (f"#{anchor}" if anchor else "")]
    assert not anchor or prose.all(f"#{anchor}")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a <!-- [b](gone.md) --> c", "a c"),
        ("<!--\n\n# [b](gone.md)\n\n-->\nc", "c"),
        ("$v[i](x)$ for $5 or $6", "$v[i](x)$ for $5 or $6"),
        ("~~old~~ new, ~35", "old new, ~35"),
    ],
)
def test_what_github_takes_for_no_link_is_none(record, text, words):
    record.adr("001", text)
    prose = record.draft()[PAGE].one(".ak-prose")
    assert (prose.words.partition("Decision")[2], prose.links) == (words, [])


def test_an_alert_has_a_label_in_place_of_its_marker(record):
    record.adr("001", "> [!WARNING]\n> Mind the gap.\n\n> [!x] stays")
    alert, quotation = record.draft()[PAGE].all("blockquote")
    assert (alert.words, quotation.words) == ("Warning Mind the gap.", "[!x] stays")
