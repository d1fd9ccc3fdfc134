import html

import markdown
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from agentkit.reports.markdown import parser
from agentkit.runs.record import Finding
from agentkit.runs.redaction import Disclosure
from agentkit.site.citations import adr_mentions, run_mentions
from agentkit.site.documents import Document
from agentkit.site.page import Layout, Page, as_markdown, slug, visible
from agentkit.site.prose import Additions, Mark, Prose, Stretch, Target
from tests.support.installing import cli
from tests.support.record import CALLS, GATE, benchmark, call, calls_run, parse, receipt

TOKEN = "ghp_" + "a1" * 18
PIECES = [
    *("<script>", "</div>", '"', "&amp;", "{{x}}", "{%", "{!!}", "_<_", "→𝓞", "--8<--", "{: a=b}"),
    *("*", "**", "`", "[", "]", "](#a)", "](javascript:x)", "[]", "![", "<http://a>", "\\", "|"),
    *("\n", "\n\n", "  \n", "\t", "\x02", " ", "# ", "- ", "1. ", "> ", "```", "---", "word"),
    *("\x1b]", "\x1b[", "\x07", "\x1b[1m"),
    *("ADR-1", "ADR ", "2", "§", GATE, "run ", "a1", "#3", "-*", 'href="site:x"'),
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join)


@pytest.mark.parametrize(
    "link",
    [
        "[a](javascript:alert(1))",
        "[a](JaVaScRiPt&#58;alert(1))",
        "[a](vscode://file/x)",
        "[a](//example.org/x)",
        "[a](data:image/png;base64,AAAA)",
        "[a](site:index)",
        "<vbscript:x>",
        "[a](../../../../etc/passwd)",
    ],
)
def test_only_web_and_mail_addresses_lead_out(record, link):
    record.report(f"{link} [b](https://example.org) <mailto:c@example.org>")
    links = record.draft()["reports/2026-03-01-one"].one(".ak-prose").links
    assert [href for _, href in links] == ["https://example.org", "mailto:c@example.org"]


def test_an_escape_sequence_takes_no_tag_with_it():
    body = '<p title="\x1b]">\x1b[31ma\x07\x1b[</p>'
    page = parse(as_markdown(Page("a", "", body), Layout(guest=True), ())).one("p")
    assert (page.attributes, page.text) == ({"title": "\ufffd]"}, "a\ufffd\ufffd[")


@pytest.mark.parametrize("name", ["docs/adr/001-a.md", ".claude/skills/a/SKILL.md"])
def test_a_linked_file_from_outside_is_not_published(record, refusal, tmp_path, name):
    (tmp_path / "secret.md").write_text("# Secret\n")
    (record.root / name).parent.mkdir(parents=True)
    (record.root / name).symlink_to(tmp_path / "secret.md")
    assert refusal() == [(name, 1, "outside-file")]


def test_skills_may_live_in_a_configuration_repository(record):
    record.write({"../configuration/skills/a/SKILL.md": "# Mine\n"})
    (record.root / ".claude").symlink_to("../configuration")
    assert record.draft()["agents/skills/a"].one("h1").words == "Mine"


def test_agda_in_prose_comes_out_as_typed(record):
    agda = "_<_ and _*_ and _*_, ⟦_⟧ {{x}} {!!} List<Nat> if_then_else_ 𝓞"
    record.report(agda, title=agda)
    page = record.draft()["reports/2026-03-01-one"]
    assert page.one("h1").words == f"2026-03-01: {agda}"
    assert page.one(".ak-prose").all("p")[0].words == agda


def test_text_too_deep_to_parse_is_refused_not_dropped(record, refusal):
    record.adr("001", "> " * 40 + "lost")
    assert refusal() == [("docs/adr/001-choice.md", 9, "too-deep")]


@pytest.mark.parametrize(
    ("text", "line", "rule"),
    [
        ("In /home/ada/proofs.", 9, "home-path"),
        ("```\ncd /Users/ada\n```", 10, "home-path"),
        (f"[a](https://example.org/?t={TOKEN})", 9, "credential"),
        ("```\n\x1b[1m/home/ada\x1b[0m\n```", None, "home-path"),
        ("In &#47;home/ada.", None, "home-path"),
    ],
)
def test_a_leak_is_refused_at_its_source(record, refusal, text, line, rule):
    record.adr("001", text)
    assert refusal() == [("docs/adr/001-choice.md", line, rule)]


def test_a_leak_in_a_run_is_refused(record, refusal):
    record.cite(calls_run(call(result=f"token {TOKEN}")))
    [(path, _, rule)] = refusal()
    assert (path, rule) == (f"reports/runs/{CALLS}.json", "credential")


def test_the_built_site_is_scanned_too(record, mkdocs):
    record.adr("001", "In /ho**me**/ada.")
    result = cli(record, "site", "build", "--out", "../out", expect=1)
    assert "adrs/001-choice.html" in result.stderr and "[home-path]" in result.stderr
    assert not (record.root.parent / "out").exists()


@pytest.fixture
def private(record):
    record.git("remote", "add", "origin", "git@github.com:acme/moon-shot.git")
    record.write({"agentkit.yaml": "reports:\n  visibility: private\n"})
    record.adr("001", "First line,\nthen Moon Shot.")
    record.write({".claude/skills/moon-shot/SKILL.md": "# Ours\n"})
    record.report(runs=[receipt()], repository="a private repository")
    return record


def test_a_private_site_names_no_repository(private):
    everything = str(private.draft().draft.mkdocs_project()).lower()
    assert GATE in everything
    assert "moon" not in everything and "acme" not in everything


def test_a_private_site_refuses_a_benchmark_that_kept_its_names(private, refusal):
    private.cite(benchmark("kept-1"), benchmark("hidden-1").redacted(Disclosure(names=False)))
    assert refusal() == [("reports/runs/kept-1.json", None, "private-name")]


def test_a_private_site_refuses_whatever_names_the_repository(private, refusal):
    settings = "site: {adrs: true, instructions: true, title: moon_shot}\n"
    private.write({"agentkit.yaml": private.read("agentkit.yaml") + settings})
    private.cite(calls_run(findings=(Finding(rule="x", message="in moon-shot"),)))
    assert refusal() == [
        (".claude/skills/moon-shot/SKILL.md", None, "private-name"),
        ("agentkit.yaml", None, "private-name"),
        ("docs/adr/001-choice.md", 10, "private-name"),
        (f"reports/runs/{CALLS}.json", None, "private-name"),
    ]


@given(texts, st.data())
def test_marks_and_links_laid_anywhere_keep_the_text_and_the_nesting(text, data):
    document = Document(kind="page", source=None, page="p", title="", tokens=parser().parse(text))
    additions = {}
    for block in document.blocks:
        edges = st.lists(st.integers(0, len(block.text)), min_size=2, max_size=2).map(sorted)
        spans = data.draw(st.lists(edges, max_size=4))
        additions[block.index] = Additions(
            [Stretch(*span, Target("site:x")) for span in spans[:1]],
            [Mark(*span, number, "supported", '"<') for number, span in enumerate(spans[1:])],
        )
    plain, marked = (Prose(document, each) for each in ({}, additions))
    page = parse(marked.heading + marked.body)
    assert page.text == parse(plain.heading + plain.body).text
    assert len(page.all(".ak-sign")) == sum(len(each.marks) for each in additions.values())
    assert not page.all("script") and not page.all("img")


@given(texts, texts)
def test_no_markdown_extension_changes_a_page(title, text):
    body = f"<p>{html.escape(text)}</p>"
    written = as_markdown(Page("a", title, body), Layout(guest=True), ())
    front_matter, source = written.removeprefix("---\n").split("\n---\n")
    extensions = ["extra", "smarty", "toc", "pymdownx.snippets", "pymdownx.magiclink"]
    assert markdown.markdown(source, extensions=extensions) == source.strip()
    assert not set("<>{}") & set(yaml.safe_load(front_matter)["title"])
    assert not set("{}") & set(source)
    assert parse(source).text.strip() == visible(text).strip()


@given(texts)
def test_citations_lie_within_their_text(text):
    for mention in adr_mentions(text, []):
        assert "ADR" in text[mention.start : mention.end]
        assert all(mention.start <= a < b <= mention.end for a, b in mention.brackets)
    for mention in run_mentions(text, [], {"a1", "word"}):
        assert text[mention.start : mention.end].startswith(mention.run_id)


@given(texts | st.sampled_from(["..", "index", "README", "a/b"]), texts)
def test_a_slug_is_one_name_of_its_own(text, other):
    name = slug(text)
    assert name and "/" not in name and name[0] != "." and name.lower() not in ("index", "readme")
    assert (name == slug(other)) == (text == other)
