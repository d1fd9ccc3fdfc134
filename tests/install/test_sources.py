"""Skills and instruction that are kept in one repository, and used in many."""

import shutil

import pytest

from tests.support.installing import AGDA_PROJECT, cli, init, load, snapshot, uninstall, user_skill
from tests.support.repository import Repository

pytestmark = pytest.mark.slow

EXTENDS = '{% extends "instruction.md.j2" %}\n'


def skill(name, body="Mine.\n"):
    return {f"skills/{name}/SKILL.md": user_skill(name, body)}


def copy_of(name, place=".claude"):
    return f"{place}/skills/{name}/SKILL.md"


def has(project, name):
    return (project.root / copy_of(name)).exists()


@pytest.fixture
def source(tmp_path):
    return lambda name, files: Repository.create(tmp_path / name, files)


def url(repository):
    return repository.root.as_uri()


def teammate(project, tmp_path):
    project.commit("Install")
    project.git("clone", "--quiet", ".", tmp_path / "teammate")
    return Repository(tmp_path / "teammate")


def test_layers_add_up_and_the_projects_own_is_highest(project, source):
    before = snapshot(project.root)
    a = source("a", {**skill("one"), **skill("both", "A\n"), "instruction.md": "From A {{ x }}"})
    b = source("b", {**skill("both", "B\n"), **skill("all", "B\n"), "instruction.md": "From B\n"})
    project.write({"own/skills/all/SKILL.md": user_skill("all", "Own\n")})
    init(project, "--from=own", "--from", a.root, "--from", url(b))
    assert [project.read(copy_of(name)).split()[-1] for name in ("one", "both", "all")] == [
        *("Mine.", "B", "Own")
    ]
    text = project.read("CLAUDE.md")
    assert text.index("agentkit gate") < text.index("From A {{ x }}\n\nFrom B\n")
    assert "Nothing to change" in init(project).stdout
    init(project, "--from", url(b), "--from", a.root)
    assert project.read(copy_of("both")).endswith("A\n")

    init(project, "--without", a.root)
    assert not has(project, "one") and "From A" not in project.read("CLAUDE.md")
    assert url(b) in init(project, "--without", a.root, expect=2).stderr
    uninstall(project)
    shutil.rmtree(project.root / "own")
    assert snapshot(project.root) == before


def test_a_git_source_stays_at_its_commit_until_update(project, source, tmp_path, home):
    shared = source("shared", {**skill("one"), **skill("old")})
    other = source("other", AGDA_PROJECT)
    init(project, "--from", url(shared))
    init(other, "--private", "--from", f"{url(shared)}#main")
    assert load(project, "agentkit.lock")["sources"][0]["commit"] == shared.git("rev-parse", "@")
    shared.write(skill("one", "Newer.\n"))
    shutil.rmtree(shared.root / "skills/old")
    shared.commit("Newer")
    shutil.rmtree(home / ".cache")
    init(clone := teammate(project, tmp_path))
    assert clone.git("status", "--porcelain") == ""

    shutil.rmtree(clone.root)
    said = cli(shared, "update", "--yes", expect=1).stdout
    assert "3 projects, 1 failed" in said and "the folder is gone" in said
    for each in (project, other):
        assert "Newer." in each.read(copy_of("one")) and not has(each, "old")
    uninstall(other)
    [result] = cli(shared, "update", "--json").json["projects"]
    assert (result["root"], result["changes"]) == (str(project.root), [])


def test_what_came_from_a_source_out_of_reach_stays(project, source, tmp_path, home):
    shared = source("shared", {**skill("one"), "instruction.md": "Shared\n"})
    init(project, "--from", url(shared), "--from", source("a", skill("two")).root)
    clone = teammate(project, tmp_path)
    shutil.rmtree(shared.root)
    shutil.rmtree(home / ".cache")
    assert "cannot be fetched" in init(clone).stdout
    assert clone.git("status", "--porcelain") == ""
    assert "a teammate's folder" in init(clone, "--from", source("b", skill("three")).root).stdout
    assert all(has(clone, name) for name in ("one", "two", "three"))
    assert "Shared" in clone.read("CLAUDE.md")


def test_a_folder_that_moved_keeps_its_place(project, source, tmp_path):
    a = source("a", {**skill("one"), **skill("two")})
    init(project, "--from", a.root)
    a.root.rename(tmp_path / "moved")
    shutil.rmtree(tmp_path / "moved/skills/two")
    assert "is gone" in init(project).stdout and has(project, "two")
    assert "is gone" not in init(project, "--from", tmp_path / "moved").stdout
    assert not has(project, "two")


def test_a_bad_source_writes_nothing(project, source, tmp_path):
    bad = source("bad", {**skill("one", "[a](gone.md)\n"), "skills/two/skill.md": ""})
    said = init(project, "--from", url(bad), expect=2).stderr
    assert "skills/one/SKILL.md:5: [dead-link]" in said and "skills/two:1: [unreadable]" in said
    assert "has no `nope`" in init(project, "--from", f"{url(bad)}#nope", expect=2).stderr
    (bad.root / "skills/one/outside").symlink_to(tmp_path)
    bad.commit("Link")
    assert "leaves that repository" in init(project, "--from", url(bad), expect=2).stderr
    assert project.git("status", "--porcelain") == ""


def test_a_password_in_a_url_enters_no_shared_file(project, source):
    shared = source("shared", skill("one"))
    named = "https://ann:hunter2@example.invalid/a"
    project.git("config", "--global", f"url.{shared.root}.insteadOf", named)
    assert "hunter2" not in init(project, "--from", named, expect=2).output
    assert project.git("status", "--porcelain") == ""


def test_templates_extend_each_other(project, source):
    def layer(name):
        block = "{% block more %}\n{{ super() }}" + name + " {{ checker }}\n{% endblock %}\n"
        return source(name, {"templates/instruction.md.j2": EXTENDS + block}).root

    init(project, "--from", layer("A"), "--from", layer("B"))
    text = project.read("CLAUDE.md")
    assert "agentkit report check" in text and "A agda\nB agda\n" in text


@pytest.mark.parametrize("rest", ["Lost.\n", "{% block other %}Lost.{% endblock %}"])
def test_text_that_jinja_would_drop_is_refused(project, rest):
    project.write({"agentkit.yaml": "templates: t\n", "t/instruction.md.j2": EXTENDS + rest})
    assert "rules, skills, more" in init(project, expect=2).stderr


def test_an_edit_is_shown_and_carried_back(project, source):
    a = source("a", {**skill("one"), "skills/one/old.txt": "old"})
    init(project, "--from", a.root)
    project.replace(copy_of("one"), "Mine.", "Better.")
    project.write({".claude/skills/one/new.txt": "new\n"})
    (project.root / ".claude/skills/one/old.txt").unlink()
    assert "-Mine.\n+Better.\n" in cli(project, "update", "--dry-run").stdout
    assert "+new\n" in cli(project, "skills", "diff").stdout

    a.replace("skills/one/SKILL.md", "Mine.", "Theirs.")
    assert "has changed since" in cli(project, "skills", "carry-back", "one", expect=2).stderr
    assert a.git("status", "--porcelain") == "M skills/one/SKILL.md"
    a.git("checkout", ".")
    cli(project, "skills", "carry-back", "one")
    assert "kept" not in cli(project, "update", "--yes").stdout
    assert "Better." in project.read(copy_of("one", ".agents"))
    assert sorted(path.name for path in (a.root / "skills/one").iterdir()) == [
        "SKILL.md",
        "new.txt",
    ]
    assert cli(project, "skills", "diff", "--json").json == {"skills": []}
    uninstall(project)
    assert project.git("status", "--porcelain") == ""


def test_an_edit_goes_to_a_git_source_as_a_branch(project, source):
    shared = source("shared", skill("one"))
    init(project, "--from", url(shared))
    project.replace(copy_of("one"), "Mine.", "Better.")
    project.replace(copy_of("one", ".agents"), "Mine.", "Other.")
    assert "different edits" in cli(project, "skills", "carry-back", "one", expect=2).stderr
    carry = ("skills", "carry-back", ".claude/skills/one")
    assert "--push" in cli(project, *carry, expect=2).stderr
    branch = cli(project, *carry, "--push", "--json").json["branch"]
    assert shared.git("show", f"{branch}:skills/one/SKILL.md").endswith("Better.")


def test_skills_suit_the_project_and_an_overlap_is_named_once(project):
    own = "---\nname: speed\ndescription: Profile modules. Use when one is slow.\n---\n"
    project.write({copy_of("speed"): own, copy_of("other"): user_skill("other")})
    [line] = [each for each in init(project).stdout.splitlines() if "overlap" in each]
    assert "skills/speed: seems to overlap `diagnosing-slow-agda-modules`" in line
    assert not has(project, "using-the-agda-ring-solver")
    project.write({"lib.agda-lib": "depend: standard-library-2.3\n"})
    assert "overlap" not in init(project).stdout
    assert has(project, "using-the-agda-ring-solver")


def test_a_profile_adds_lines_and_chooses_skills(project):
    profile = (
        "name: own\nextends: agda\ninstruction: Read STYLE.\nskip_skills: [running-the-gate]\n"
    )
    project.write({"own.yaml": profile + "skills: [using-the-agda-ring-solver]\n"})
    project.write({"agentkit.yaml": "gate:\n  profile: own.yaml\n"})
    init(project)
    assert "Read STYLE." in project.read("AGENTS.md")
    assert has(project, "using-the-agda-ring-solver") and not has(project, "running-the-gate")
    project.write({"own.yaml": profile + "skills: [nope]\n"})
    assert "`nope`, which no source has" in init(project, expect=2).stderr
