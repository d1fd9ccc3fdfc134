"""A skill records only commands that were run, so these tests run them."""

import re
import shlex

import pytest
import skills_ref
import typer.main

from agentkit.cli.app import build_app
from agentkit.project.checkout import find_checkout
from agentkit.runs.calls import Call, CallsRun
from agentkit.runs.identity import new_run_id, now
from agentkit.runs.store import Store
from agentkit.skills.catalogue import shipped_skills
from agentkit.skills.checking import check_skills
from tests.support.programs import ROOT
from tests.support.skills import check_examples, read_program, run_steps

SKILLS = shipped_skills()
each_skill = pytest.mark.parametrize("skill", SKILLS, ids=lambda skill: skill.name)


def text_of(skill):
    return (skill.folder / "SKILL.md").read_text(encoding="utf-8")


@each_skill
def test_commands_and_examples_behave_as_shown(skill, agda_2_8, request, tmp_path):
    library = request.getfixturevalue("paths" if skill.checkers == ("narya",) else "library")
    steps, examples = read_program(text_of(skill))
    assert steps or examples
    environment = {
        "SKILL": str(skill.folder),
        "TMPDIR": str(tmp_path),
        "AGENTKIT_SESSION": "skill",
        "AGENTKIT_SCRIPTED": "1",
    }
    if steps:
        run_steps(steps, library, environment)
    if examples:
        check_examples(examples, tmp_path)


@each_skill
def test_the_reference_validator_and_our_own_accept_it(skill):
    assert skills_ref.validate(skill.folder) == []
    assert check_skills([skill.folder])[0].problems == ()
    assert skill.trigger.startswith("Use ")


@pytest.mark.slow
def test_the_report_skills_model_sentences_are_supported(repo):
    text = (ROOT / "skills/writing-a-field-report/SKILL.md").read_text()
    sentences = re.findall(r"(?m)^\| ([A-Z][^|]+\.) \|", text)
    log = tuple(
        Call(key=str(seconds), tool="check_file", seconds=seconds, outcome=outcome)
        for seconds, outcome in ((2, "rejected"), (3, "ok"), (4, "ok"))
    )
    repo.write({"agentkit.yaml": "gate:\n  commands:\n    check: test -d .git\n"})
    Store(find_checkout(repo.root)).save(
        CallsRun(id=new_run_id("calls", now()), started=now(), session="skill", log=log)
    )
    session = {"AGENTKIT_SESSION": "skill"}
    repo.agentkit("gate", env=session)
    path = repo.agentkit("report", "new", "model", env=session).stdout.strip()
    body = re.sub(r"(?m)^FILL.*", " ".join(sentences), repo.read(path))
    repo.write({path: re.sub("FILL.*", "Written.", re.sub("FILL: issue.*", "none.", body))})

    [report] = repo.agentkit("report", "check", "--strict", "--json").json["reports"]
    for sentence in sentences:
        assert any(claim["text"] in sentence for claim in report["claims"]), sentence
    assert len(sentences) == 5

    repo.replace(path, "3 times", "9 times")
    assert "error [claim-calls]" in repo.agentkit("report", "check", expect=1).stdout


def test_commands_named_in_prose_exist_with_their_options():
    texts = [*map(text_of, SKILLS), (ROOT / "templates/instruction.md.j2").read_text()]
    mentions = {span for text in texts for span in re.findall(r"`agentkit ([^`{]+)`", text)}
    assert "gate" in mentions
    root = typer.main.get_command(build_app())
    for mention in mentions:
        command, words = root, shlex.split(mention)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        options = {option for parameter in command.params for option in parameter.opts}
        assert {word for word in words if re.match(r"--\w", word)} <= options, mention


@pytest.mark.parametrize(
    "text",
    [
        "```console\n$ false\n```",
        "```console\n$ true\n[exit 1]\n```",
        "```console\n$ echo 10\n0\n```",
        "```console\n$ echo one; echo two\ntwo\none\n```",
        "```sh\ntrue\n```",
    ],
)
def test_a_command_that_is_not_as_shown_is_caught(text, repo):
    with pytest.raises(AssertionError):
        run_steps(read_program(text)[0], repo, {})


@pytest.mark.parametrize(
    "source",
    [
        "x : Set\nx = Set",
        "x : Set\nx = {!!}",
        "x : Set₁\nx = Set\n-- Fails: …",
        "x : Set\nx = Set\n-- Fails: [NotInScope]",
    ],
)
def test_an_example_that_is_not_as_shown_is_caught(source, agda_2_8, tmp_path):
    with pytest.raises(AssertionError):
        check_examples(read_program(f"```agda\n{source}\n```")[1], tmp_path)
