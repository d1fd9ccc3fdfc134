from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentkit.errors import AgentkitError, FileError
from agentkit.project.project import open_project
from agentkit.reports.adr_scaffold import new_adr
from agentkit.reports.adrs import ADR_CITATION, AdrFolder, read_adr, read_adrs

SECTION = """<!-- File: docs/adr/004-setoids.md -->

# ADR-004: Use `Setoid` everywhere

## Status

<!-- One of: Proposed | Superseded by ADR-001. -->
Accepted — 2026-04-24.
Amended — 2026-06-14.

## Context

This supersedes ADR-002 in spirit only.
"""
BOLD_BULLETS = """# ADR 0004: Use `Setoid` everywhere

+  **Status**: Accepted.
+  **Date**: 2026-04-24.
+  **Tracking**: none.

## First part

**Status**.  Draft, 2025-01-01.
"""
PLAIN_BULLETS = """# ADR 0004 — Use `Setoid` everywhere

- Status: accepted
- Date: 2026-04-24

## Context
"""
FRONT_MATTER = """---
status: "accepted"
date: 2026-04-24
---
# 4. Use `Setoid` everywhere
"""
STYLES = [SECTION, BOLD_BULLETS, PLAIN_BULLETS, FRONT_MATTER]
WAYS_OF_SAVING = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
}


def read(tmp_path, content):
    path = tmp_path / "004-setoids.md"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_adr("owner/name", path, "004")


@pytest.mark.parametrize("saved", WAYS_OF_SAVING)
@pytest.mark.parametrize("text", STYLES, ids=["section", "bold", "plain", "front matter"])
def test_each_style_reads_alike_however_it_is_saved(tmp_path, text, saved):
    adr = read(tmp_path, WAYS_OF_SAVING[saved](text))
    assert (adr.number, adr.title) == (4, "Use `Setoid` everywhere")
    assert (adr.status, adr.date) == ("Accepted", "2026-04-24")
    assert (adr.supersedes, adr.superseded_by) == ((), ())


@pytest.mark.parametrize(
    ("header", "supersedes", "superseded_by"),
    [
        ("## Status\n\nSuperseded by [ADR-007](007-x.md) — 2026-05-01.", (), (7,)),
        ("## Status\n\nAccepted. Supersedes ADR-001 and ADR 0002. See ADR-003.", (1, 2), ()),
        ("- Status: superseded by ADR 9\n- Supersedes: ADR-002", (2,), (9,)),
        ("## Status\n\nSupersedes ADR-001, and is superseded by ADR-006.", (1,), (6,)),
    ],
)
def test_what_supersedes_what(tmp_path, header, supersedes, superseded_by):
    adr = read(tmp_path, f"# ADR-004: A\n\n{header}\n")
    assert (adr.supersedes, adr.superseded_by) == (supersedes, superseded_by)


@pytest.mark.parametrize(
    ("header", "status", "dated"),
    [
        ("## Status\n\n~~Accepted~~ Rejected", "Rejected", None),
        ("**Status**: <del>Accepted</del> **Rejected**", "Rejected", None),
        ("## Status\n\n- 2026-01-01: Proposed\n- 2026-02-01: Accepted", "Accepted", "2026-02-01"),
        ("## Status\n\n- Rejected, 2026-03-01\n- Accepted, 2026-02-01", "Rejected", "2026-03-01"),
        ("- Status:\n  - 2026-01-01 accepted\n  - 2026-02-01 draft", "Draft", "2026-02-01"),
        (
            "## Status\n\n| Date | Status |\n|-|-|\n| 2026-01-01 | Accepted |\n"
            "| 2026-02-01 | Deprecated |",
            "Deprecated",
            "2026-02-01",
        ),
        ("| Field | Value |\n|-|-|\n| Status | Accepted |", "Accepted", None),
        ("Status: Proposed 2026-01-01, accepted 2026-02-01", "Accepted", "2026-02-01"),
        ("Status: Proposed → Accepted → Superseded", "Superseded", None),
        ("## Status\n\n- [ ] Proposed\n- [x] Accepted\n- [ ] Rejected", "Accepted", None),
        ("## Status\n\nAccepted. Proposed by the maintainers.", "Accepted", None),
        ("## Status\n\nAccepted; superseded in part by ADR-7.", "Accepted", None),
        ("## Status\n\nProposed, and not accepted yet.", "Proposed", None),
        ("## Status\n\nProposed. If it is rejected, see ADR-2.", "Proposed", None),
        ("## Status\n\nParked", "Parked", None),
    ],
)
def test_the_status_is_the_one_that_holds_now(tmp_path, header, status, dated):
    adr = read(tmp_path, f"# ADR-004: A\n\n{header}\n\n## Context\n\nRejected ideas.\n")
    assert (adr.status, adr.date) == (status, dated)


def test_a_record_without_a_status_is_not_given_one(tmp_path):
    adr = read(tmp_path, "# Notes\n\nAccepted wisdom says otherwise.\n")
    assert (adr.status, adr.date) == (None, None)


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("ADR-004, ADR-002 §7, [ADR-004][] and [ADR 0001] § 9.", ["004", "002", "004", "0001"]),
        ("wrapped as ADR\n0002", ["0002"]),
        ("ADR-NNN, MADR 3, ADR 1.5, ADR-2026-01-01, docs/ADR-004", []),
    ],
)
def test_citations(text, numbers):
    assert ADR_CITATION.findall(text) == numbers


def test_two_records_with_one_number_are_refused(repo):
    repo.write({"0005-a.md": "# A", "005-b.md": "# B", "000-template.md": "", "README.md": ""})
    with pytest.raises(FileError, match=r"005-b\.md:1: .* 0005-a\.md"):
        read_adrs(AdrFolder("owner/name", repo.root))


FRAGMENTS = [*"".join(STYLES).splitlines(), "---", "```", "<!--", "Supersedes ADR-1", "#", "\t"]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=20)))
def test_any_text_is_read_or_refused_by_name(tmp_path, lines):
    try:
        adr = read(tmp_path, "\n".join(lines))
    except FileError as error:
        assert "004-setoids.md" in error.cause
    else:
        assert adr.title
        assert adr.status is None or adr.status.isalpha()


@pytest.mark.parametrize(
    ("name", "text", "new_name", "opening"),
    [
        (
            "004-a.md",
            SECTION,
            "005-cafe-au-lait.md",
            "<!-- File: docs/adr/005-cafe-au-lait.md -->\n\n# ADR-005: Café: au lait\n\n"
            "## Status\n\nProposed — {}.\n",
        ),
        (
            "0004-a.md",
            BOLD_BULLETS,
            "0005-cafe-au-lait.md",
            "# ADR 0005: Café: au lait\n\n+  **Status**: Proposed.\n+  **Date**: {}.\n",
        ),
        (
            "0004-a.md",
            PLAIN_BULLETS,
            "0005-cafe-au-lait.md",
            "# ADR 0005 — Café: au lait\n\n- Status: proposed\n- Date: {}\n",
        ),
    ],
    ids=["section", "bold", "plain"],
)
def test_a_new_record_follows_the_latest(repo, name, text, new_name, opening):
    repo.write({f"docs/adr/{name}": text})
    path = new_adr(open_project(repo.root), "Café: au lait")
    assert path == repo.root / "docs/adr" / new_name
    assert path.read_text().startswith(opening.format(date.today()))
    adr = read_adrs(AdrFolder("owner/name", path.parent))[-1]
    assert (adr.title, adr.status, adr.date) == ("Café: au lait", "Proposed", str(date.today()))


def test_a_new_record_takes_the_templates_sections(repo):
    repo.write({"docs/adr/000-template.md": "# ADR-NNN: X\n## Status\n## Forces\n## Choice\n"})
    path = repo.agentkit("adr", "new", "First", "--json").json["path"]
    assert path.endswith("docs/adr/001-first.md")
    assert repo.read(path).endswith("## Forces\n\nFILL\n\n## Choice\n\nFILL\n")


@pytest.mark.parametrize(
    ("latest", "new"),
    [
        ("ADR-003-c.md", "ADR-004-x.md"),
        ("old/0004_d.md", "0005_x.md"),
        ("20260105-a.md", "{}-x.md"),
    ],
)
def test_a_new_records_name_has_the_form_of_the_latest(repo, latest, new):
    repo.write({f"docs/adr/{latest}": "# A\n"})
    assert new_adr(open_project(repo.root), "X").name == new.format(f"{date.today():%Y%m%d}")


@pytest.mark.parametrize("name", ["002-use-ℕ.md", '002-"a".md', "core/ADR-002_b.md"])
def test_any_name_on_another_branch_holds_its_number(repo, name):
    repo.git("switch", "--quiet", "--create", "other")
    repo.write({f"docs/adr/{name}": "# Theirs\n"})
    repo.commit("Decide")
    repo.git("switch", "--quiet", "main")
    assert new_adr(open_project(repo.root), "Ours").name == "003-ours.md"


def test_a_number_taken_on_another_branch_is_skipped(library):
    library.git("switch", "--quiet", "--create", "other")
    library.write({"docs/adr/002-theirs.md": "# ADR-002: Theirs\n"})
    library.commit("Decide")
    library.git("switch", "--quiet", "main")
    assert new_adr(open_project(library.root), "Ours").name == "003-ours.md"


@pytest.mark.parametrize("title", ["", "∀ → ≡", "../..", "Template", "12-25 plans"])
def test_a_title_that_names_no_file_is_refused(repo, title):
    with pytest.raises(AgentkitError, match="gives no name"):
        new_adr(open_project(repo.root), title)
    assert not (repo.root / "docs").exists()
