import re

import pytest

from agentkit.errors import FileError
from agentkit.install.instruction import render_instruction, with_additions
from agentkit.project.project import open_project
from agentkit.skills.catalogue import shipped_skills, skills_for
from agentkit.toolchain.detect import gate_setup
from tests.support.programs import ROOT

FOR_ANY_CHECKER = ["running-the-gate", "writing-a-field-report"]


def skill_text(name, more=""):
    return f"---\nname: {name}\ndescription: Mine. Use when it rains.\n{more}---\n"


def names(skills):
    return [skill.name for skill in skills]


def instruction(repo, server="agda", overrides=()):
    project = open_project(repo.root)
    return render_instruction(project, gate_setup(project), skills_for("agda"), server, overrides)


def test_only_skills_that_fit_the_checker_are_offered(repo):
    for_agda = set(names(skills_for("agda")))
    assert for_agda > {*FOR_ANY_CHECKER, "diagnosing-slow-agda-modules"}
    assert for_agda & set(names(skills_for("narya"))) == set(FOR_ANY_CHECKER)
    assert names(skills_for("lean")) == names(skills_for(None)) == FOR_ANY_CHECKER
    repo.write({"own/a/SKILL.md": skill_text("a", "metadata:\n  checker: Lean, rocq\n")})
    assert "a" in names(skills_for("lean", [repo.root / "own"]))
    assert "a" not in names(skills_for("agda", [repo.root / "own"]))


def test_a_users_skill_replaces_the_shipped_one_with_all_its_files(repo):
    folder = "own/running-the-gate"
    repo.write({f"{folder}/{name}": "" for name in ("scripts/a.sh", "scripts/__pycache__/a.pyc")})
    repo.write({f"{folder}/SKILL.md": skill_text("running-the-gate")})
    (repo.root / folder / "scripts/loop").symlink_to("..")
    skill = skills_for(None, [repo.root / "own"])[0]
    assert skill.trigger == "Use when it rains."
    assert list(skill.files()) == ["SKILL.md", "scripts/a.sh"]


def test_invalid_yaml_is_named_and_the_skill_is_kept(repo, capsys):
    repo.write({"own/a/SKILL.md": "---\nname: a\ndescription: Rule: do this\n---\n"})
    assert "a" in names(skills_for("agda", [repo.root / "own"]))
    assert "own/a/SKILL.md:3: not valid YAML" in capsys.readouterr().err


def test_two_skills_of_one_name_are_refused(repo):
    repo.write({f"{place}/a/SKILL.md": skill_text("a") for place in ("one", "two")})
    with pytest.raises(FileError, match="has the same name"):
        skills_for(None, [repo.root / "one", repo.root / "two"])


def test_the_instruction_is_rendered_for_the_project(repo):
    commands = "gate:\n  commands:\n    check: make -j2 all\n    docs: make html\n"
    repo.write({"agentkit.yaml": f"{commands}reports:\n  folder: docs/field\n"})
    text = instruction(repo, server="prover")
    for part in ("`prover` MCP", "`make -j2 all`", "`agentkit gate docs`", "`docs/field/`"):
        assert part in text
    assert all(f"- `{skill.name}`: Use " in text for skill in skills_for("agda"))


@pytest.mark.parametrize("profile", sorted(each.stem for each in (ROOT / "gate").glob("*.yaml")))
def test_the_instruction_is_short_and_names_only_what_the_checker_has(repo, profile):
    repo.write({"agentkit.yaml": f"gate:\n  profile: {profile}\n"})
    project = open_project(repo.root)
    setup = gate_setup(project)
    checker = setup.profile.checker
    skills = [each for each in shipped_skills() if each.fits(checker)]
    text = with_additions(
        render_instruction(project, setup, skills, "prover"), [setup.profile.instruction]
    )
    assert len(text) < 4000
    numbers = re.findall(r"(?m)^(\d)\. ", text)
    assert numbers == list("123456"[: len(numbers)])
    for words, checkers in {
        ("agentkit search", "agentkit review"): ("agda", "narya"),
        ("agentkit prove", "load_file"): ("agda",),
        ("narya_sync",): ("narya",),
    }.items():
        assert {word in text for word in words} == {checker in checkers}


def test_the_instruction_names_nothing_that_is_absent_or_elsewhere(repo, tmp_path):
    repo.write({"agentkit.yaml": f"reports:\n  folder: {tmp_path}/record\n"})
    text = instruction(repo, server=None)
    assert "registered no server" in text
    assert "None" not in text and "record" not in text and "it runs" not in text


def test_the_instruction_can_be_overridden(repo):
    repo.write({"own/instruction.md.j2": "Use {{ server }}.\n"})
    assert instruction(repo, overrides=[repo.root / "own"]) == "Use agda.\n"


def test_list_shows_what_is_installed_and_what_fits(skills, repo):
    shipped = (skills_for(None)[0].folder / "SKILL.md").read_text()
    repo.write({".claude/skills/running-the-gate/SKILL.md": shipped})
    repo.write({"skills/mine/SKILL.md": skill_text("mine"), "skills/bad/SKILL.md": "text"})
    rows = {line.split()[0]: " ".join(line.split()[1:]) for line in skills("list").out.splitlines()}
    assert rows["running-the-gate"] == "shipped .claude/skills"
    assert rows["writing-a-field-report"] == "shipped not installed"
    assert rows["using-the-agda-ring-solver"] == "shipped not for this project's checker"
    assert rows["mine"] == "own skills"
    assert "SKILL.md:1: there is no frontmatter" in rows["bad"]
    assert [each["name"] for each in skills("list", "--json").json["skills"]] == list(rows)


@pytest.mark.parametrize("name", ["bumping-the-library", "null", "1e3"])
def test_a_new_skill_reaches_every_client_and_passes_once_it_is_filled(skills, repo, name):
    path = f".agents/skills/{name}/SKILL.md"
    assert skills("new", name).out.startswith(path)
    assert repo.read(f".claude/skills/{name}/SKILL.md") == repo.read(path)
    [skill] = skills("check", "--json", expect=1).json["skills"]
    assert {finding["rule"] for finding in skill["findings"]} == {"unfilled"}
    repo.write({path: repo.read(path).replace("FILL", "Written")})
    skills("check")


@pytest.mark.parametrize("name", ["../up", "Tidy", "a--b", "a-", "é", "a" * 65, "a\n"])
def test_a_bad_name_writes_nothing(skills, repo, name):
    assert "cannot be a skill's name" in skills("new", name, expect=2).err
    assert repo.git("status", "--porcelain") == ""


def test_an_existing_skill_is_kept(skills, repo):
    repo.write({".claude/skills/tidy/SKILL.md": "mine"})
    assert "already exists" in skills("new", "tidy", expect=2).err
    assert repo.read(".claude/skills/tidy/SKILL.md") == "mine"
    assert not (repo.root / ".agents").exists()


def test_new_writes_outside_the_project_only_when_told_where(skills, repo, tmp_path):
    (tmp_path / "shared").mkdir()
    (repo.root / ".claude").symlink_to(tmp_path / "shared")
    assert "--to" in skills("new", "tidy", expect=2).err
    created = skills("new", "tidy", "--to", "../shared/skills", "--json").json
    assert created == {"path": str(tmp_path / "shared/skills/tidy/SKILL.md"), "link": None}
