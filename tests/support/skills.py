"""A skill read as a program: its files, its commands with their output, and its Agda examples.

- An `agda` block that opens with `-- PATH` is saved there. Any other is an example. It is checked
  after the earlier ones that pass, and must fail if it ends with `-- Fails: MESSAGE`.
- In a `console` block, `$ ` starts a command and `> ` continues it. Each other line must occur in
  the output, in order. `[exit N]` gives a code other than 0.
- In expected text, `…` stands for anything, and all runs of white space are equal.
"""

import json
import re
import shlex
import subprocess
from dataclasses import dataclass

from markdown_it import MarkdownIt

_SEPARATOR = "=== exit"


@dataclass(frozen=True)
class Step:
    command: str
    output: tuple[str, ...] = ()
    exit_code: int = 0


@dataclass(frozen=True)
class Example:
    source: str
    failure: str | None


def read_program(text):
    steps, examples = [], []
    for token in MarkdownIt().parse(text):
        assert token.type != "code_block", "an indented block would not be run"
        if token.type != "fence":
            continue
        first, _, rest = token.content.partition("\n")
        if token.info == "console":
            steps += map(_step, re.split(r"(?m)^\$ ", token.content)[1:])
        elif token.info == "agda" and (path := re.fullmatch(r"-- (\S+\.agda)", first)):
            save = f"mkdir -p $(dirname {path[1]}) && printf %s {shlex.quote(rest)} > {path[1]}"
            steps.append(Step(save))
        else:
            assert token.info == "agda", f"a `{token.info}` block would not be run"
            failure = re.search(r"(?m)^-- Fails: (.+)$", token.content)
            examples.append(Example(token.content, failure and failure[1]))
    return steps, examples


def _step(text):
    first, *lines = text.splitlines()
    command = [first]
    while "<<" in first and lines and lines[0].startswith(">"):
        command.append(lines.pop(0)[2:])
    code = re.fullmatch(r"\[exit (\d+)\]", lines[-1]) if lines else None
    return Step(
        "\n".join(command), tuple(lines[:-1] if code else lines), int(code[1] if code else 0)
    )


def shows(output, expected_lines):
    """Whether the lines occur in order. `…` never reaches past the end of a line."""
    lines = (" ".join(line.split()) for line in output.splitlines())
    return all(any(_pattern(each).search(line) for line in lines) for each in expected_lines)


def _pattern(expected):
    parts = (re.escape(" ".join(part.split())) for part in expected.split("…"))
    # A figure must not match as part of a longer one.
    return re.compile(rf"(?<!\d){'.*'.join(parts)}(?!\d)")


def run_steps(steps, repository, env):
    """In one shell, so that variables carry over as they do for a reader."""
    script = "".join(f'{step.command}\necho "{_SEPARATOR} $?"\n' for step in steps)
    printed = repository.run("sh", "-c", f"exec 2>&1\n{script}", env=env).stdout
    parts = re.split(rf"{_SEPARATOR} (\d+)\n", printed)
    assert len(parts) == 2 * len(steps) + 1, printed
    for step, output, code in zip(steps, parts[::2], parts[1::2], strict=False):
        story = f"$ {step.command}\n{output}[exit {code}]\nexpected: {step.output}"
        assert int(code) == step.exit_code, story
        assert shows(output, step.output), story


def check_examples(examples, folder):
    """One Agda checks them all, since loading the standard library takes most of its time."""
    (folder / "examples.agda-lib").write_text("include: .\ndepend: standard-library\n")
    passed, commands = "", ""
    for number, example in enumerate(examples):
        path = folder / f"Example{number}.agda"
        header = f"{{-# OPTIONS --safe #-}}\nmodule {path.stem} where\n"
        path.write_text(header + passed + example.source, encoding="utf-8")
        passed += "" if example.failure else example.source
        commands += f'IOTCM "{path}" None Direct (Cmd_load "{path}" [])\n'
    printed = subprocess.run(
        ["agda", "--interaction-json"],
        cwd=folder,
        input=commands,
        capture_output=True,
        encoding="utf-8",
        check=True,
    ).stdout
    answers = (json.loads(line) for line in printed.replace("JSON> ", "").splitlines() if line)
    verdicts = [answer["info"] for answer in answers if answer["kind"] == "DisplayInfo"]
    for example, verdict in zip(examples, verdicts, strict=True):
        story = f"{example.source}\n{verdict}"
        if example.failure:
            assert verdict["kind"] == "Error", story
            assert shows(verdict["error"]["message"].replace("\n", " "), [example.failure]), story
        else:
            assert verdict["kind"] == "AllGoalsWarnings", story
            remarks = ("errors", "warnings", "visibleGoals", "invisibleGoals")
            assert not any(verdict[key] for key in remarks), story
