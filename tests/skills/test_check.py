import codecs

import pytest
import skills_ref
from hypothesis import example, given
from hypothesis import strategies as st

from agentkit.skills.checking import check_skills

GOOD = "---\nname: tidy\ndescription: Tidies proofs. Use when one is long.\n---\n# Tidy\n"
TOKEN = "ghp_" + "a1B2" * 9


def found(folder, text, **other_files):
    folder = folder / "tidy"
    folder.mkdir(exist_ok=True)
    for name, content in {"SKILL.md": text, **other_files}.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(problem.rule, problem.line) for problem in check_skills([folder])[0].problems]


def with_field(line):
    return GOOD.replace("\n---\n", f"\n{line}\n---\n")


@pytest.mark.parametrize(
    ("text", "rule", "line"),
    [
        ("# Tidy\n", "frontmatter", 1),
        ("---\nname: tidy\n", "frontmatter", 1),
        ("---\n---\n", "frontmatter", 1),
        (GOOD.replace("Tidies proofs.", "Rule: tidy."), "frontmatter", 3),
        (with_field("metadata:\n\tkey: value"), "frontmatter", 5),
        (
            GOOD.replace(": ", ":\xa0").replace("\n---\n", "\nmetadata:\n  a: b\n---\n"),
            "frontmatter",
            2,
        ),
        (with_field("name: tidy"), "frontmatter", 4),
        (with_field("version: 2"), "unknown-field", 4),
        (with_field("compatibility: " + "x" * 501), "field", 4),
        (with_field("allowed-tools: [Bash]"), "field", 4),
        (GOOD.replace("name: tidy\n", ""), "field", 1),
        (GOOD.replace("Tidies proofs. Use when one is long.", ""), "field", 3),
        (GOOD.replace("Tidies", "x" * 1024), "field", 3),
        (GOOD.replace("name: tidy", "name: neat"), "name", 2),
        (GOOD.replace("name: tidy", "name: Tidy"), "name", 2),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_the_reference_validator_refuses_is_refused_with_its_line(tmp_path, text, rule, line):
    assert found(tmp_path, text) == [(rule, line)]
    assert skills_ref.validate(tmp_path / "tidy")


@pytest.mark.parametrize(
    ("text", "rule", "line"),
    [
        (with_field("metadata:\n  key:\n    - value"), "field", 4),
        (with_field("x: " + "[" * 5000), "frontmatter", 4),
        (with_field("license: " + "x" * 40_000), "frontmatter", 1),
        (with_field("license: \x07"), "frontmatter", 4),
        (GOOD.replace(" Use when one is long.", ""), "no-trigger", 3),
        (GOOD + "text\n" * 500, "long-body", 501),
        (GOOD + "One,\ntwo, [three](gone.md#top)\n", "dead-link", 7),
        (GOOD + "![plot](gone.png)\n", "dead-link", 6),
        (GOOD + "[see][it]\n\n[it]: gone.md\n", "dead-link", 6),
        (GOOD + f"[long]({'x' * 5000})\n", "dead-link", 6),
        (GOOD + "```\ncd /home/ada/proofs\n```\n", "home-path", 7),
        (GOOD + f"Log in with {TOKEN}\n", "credential", 6),
        (GOOD + "Mended in `3f9c2ab`.\n", "commit-hash", 6),
        (GOOD + "See #482.\n", "issue-number", 6),
        (GOOD + "Mended (#482).\n", "issue-number", 6),
        (GOOD + "As in PR 482.\n", "issue-number", 6),
        (GOOD + "FILL this in.\n", "unfilled", 6),
        (b"---\nname: t\xefdy\n---\n", "unreadable", 2),
    ],
    ids=lambda value: str(value)[:12],
)
def test_further_rules(tmp_path, text, rule, line):
    assert found(tmp_path, text) == [(rule, line)]


@pytest.mark.parametrize(
    "line",
    [
        "[a](my%20notes.txt#part), [b](#tidy), [c](#3-steps), [d](#3), [e](mailto:a@example.org)",
        "`[code](gone.md)`",
        "https://example.org/commit/3f9c2ab and https://example.org/x#482 and owner/name#482",
        "gate-20261225-031502-7f3a9c, 123e4567-e89b-12d3-a456-426614174000, #3f9c2ab0",
        "1000000 ms, defaced, `a FILL b`, ~/proofs, &#482;",
        "See #482. <!-- skills-check: ok -->",
        "---",
    ],
)
def test_innocent_text_passes(tmp_path, line):
    assert found(tmp_path, f"{GOOD}\n{line}\n", **{"my notes.txt": ""}) == []


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + GOOD.encode(),
        GOOD.replace("\n", "\r\n"),
        GOOD.replace("\n", "  \n"),
        GOOD.replace("proofs.", "proofs --- all."),
        GOOD.removesuffix("\n# Tidy\n"),
    ],
)
def test_a_skill_is_read_as_people_save_it(tmp_path, saved):
    assert found(tmp_path, saved) == []


def test_every_text_file_of_a_skill_is_searched(tmp_path):
    files = {"run.sh": f"#!/bin/sh\nT={TOKEN}\n", "plot.png": b"\x89PNG\0", "z.md": "[a](b)"}
    assert found(tmp_path, GOOD, **files) == [("credential", 2), ("dead-link", 1)]


def test_the_command_names_file_line_and_rule_but_never_the_secret(skills, repo):
    repo.write({".claude/skills/tidy/SKILL.md": GOOD + TOKEN})
    out = skills("check", expect=1).out
    assert out.startswith(".claude/skills/tidy/SKILL.md:6: error [credential]")
    assert out.endswith("1 skill checked, 1 refused\n")
    assert TOKEN not in out
    [skill] = skills("check", "--json", expect=1).json["skills"]
    assert [(each["rule"], each["severity"]) for each in skill["findings"]] == [
        ("credential", "error")
    ]


def test_copies_are_duplicates_only_when_they_differ(skills, repo):
    repo.write({f"{client}/skills/tidy/SKILL.md": GOOD for client in (".agents", ".claude")})
    skills("check")
    repo.write({".claude/skills/tidy/SKILL.md": GOOD + "More.\n"})
    assert "[duplicate-name]" in skills("check", expect=1).out


def test_two_projects_may_share_a_name_unless_they_are_named_together(skills, repo):
    repo.write({f"{name}/.claude/skills/tidy/SKILL.md": GOOD + name for name in ("one", "two")})
    skills("check", ".")
    assert "[duplicate-name]" in skills("check", "one", "two", expect=1).out


def test_skills_are_found_at_any_depth_and_broken_folders_are_named(skills, repo):
    repo.write({"a/b/skills/tidy/SKILL.md": GOOD, "a/b/skills/lost/README.md": ""})
    (repo.root / "a/b/skills/dangling").symlink_to("nowhere")
    (repo.root / "a/loop").symlink_to(".")
    checked = skills("check", "a", "--json", expect=1).json["skills"]
    rules = {each["name"]: [found["rule"] for found in each["findings"]] for each in checked}
    assert rules == {"dangling": ["unreadable"], "lost": ["unreadable"], "tidy": []}
    skills("check", "a/b/skills/tidy/SKILL.md")


def test_a_warning_does_not_fail(skills, repo):
    repo.write({"elsewhere.md": GOOD, "skills/tidy/other.txt": ""})
    (repo.root / "skills/tidy/SKILL.md").symlink_to("../../elsewhere.md")
    assert "warning [linked-file]" in skills("check").out


def test_checking_nothing_is_no_pass(skills):
    assert "no skills" in skills("check", expect=2).err
    assert "holds no skill" in skills("check", ".", expect=2).err
    assert "does not exist" in skills("check", "gone", expect=2).err


_PIECES = st.sampled_from(
    [
        *"\n\t :-[]{}()&*!|>'\"#%?,\\",
        "---\n",
        "name: ",
        "metadata:\n  ",
        "tidy",
        "\x85",
        "<<",
        "\\U",
    ]
)


@given(st.lists(_PIECES | st.text(max_size=3), max_size=30).map("".join), st.booleans())
@example('name: "\\UFFFFFFFF"', True)
def test_any_text_gives_problems_and_never_a_crash(tmp_path, text, as_frontmatter):
    text = f"---\n{text}\n---\n" if as_frontmatter else GOOD + text
    problems = found(tmp_path, text)
    assert all(line is None or line >= 1 for _, line in problems)
    assert problems or "description" in text
