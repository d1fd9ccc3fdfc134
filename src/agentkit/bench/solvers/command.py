"""Any program as a solver. It edits the file, and its exit code only tells whether it broke."""

import os
import shlex
import shutil
from pathlib import Path

from msgspec import Struct, structs

from agentkit.bench.solver import Anomaly, Effort, Sandbox, SolverKind, SolverOptions
from agentkit.bench.solvers.settings import read_settings, words_of
from agentkit.errors import AgentkitError
from agentkit.process.budget import Budget, shared_memory_bytes
from agentkit.process.child import Child, Command, tail
from agentkit.process.errors import LimitReached
from agentkit.process.task import Task
from agentkit.project.git import clean_environment
from agentkit.runs.benchmark import Step
from agentkit.runs.identity import SESSION_VARIABLES, is_scripted

SECONDS = 300.0
_FILE = "{file}"
_SHELL_OPERATORS = frozenset(("&&", "||", "|", ">", ">>", "<"))


class _Settings(Struct):
    gives_up_with: int = 0
    """An exit code that means "no proof found"."""


class Program:
    def __init__(self, options: SolverOptions) -> None:
        self._words = _located(options)
        if not any(_FILE in word for word in self._words):
            self._words.append(_FILE)
        self._seconds = options.seconds or SECONDS
        self._gives_up_with = read_settings(options, _Settings).gives_up_with

    def solve(self, sandbox: Sandbox, task: Task) -> Effort:
        sandbox.seed_index()
        words = [word.replace(_FILE, str(sandbox.file)) for word in self._words]
        variables = {"AGENTKIT_OBLIGATION": sandbox.id, "AGENTKIT_HOLES": " ".join(sandbox.holes)}
        command = Command(words, sandbox.project.root, environment_in(sandbox) | variables)
        budget = Budget(task, self._seconds, shared_memory_bytes(), "The solver")
        lines: list[str] = []
        with Child(command) as child:
            try:
                lines += child.lines(budget)
            except LimitReached as reached:
                if reached.limit != "time":
                    raise
        code = child.exit.exit_code
        ending = "time limit" if child.exit.stopped else f"exit code {code}"
        step = Step(
            at=0, seconds=child.exit.seconds, action="command", outcome=ending, result=tail(lines)
        )
        effort = Effort(
            ending=ending if code or child.exit.stopped else None,
            steps=(step,),
            files={"output.txt": "\n".join(lines).encode()} if lines else {},
            scripted=is_scripted(),
        )
        if not child.exit.stopped and code not in (0, self._gives_up_with):
            raise Anomaly(
                f"the solver ended with {ending}. {tail(lines)}".strip(),
                f"If that only means that it found no proof, add `--set gives_up_with={code}`.",
                effort,
            )
        return effort


def environment_in(sandbox: Sandbox) -> dict[str, str]:
    """Ours, without what leads back to the real checkout or to the session that began the run."""
    dropped = {"OLDPWD", *SESSION_VARIABLES}
    kept = {name: value for name, value in clean_environment().items() if name not in dropped}
    return kept | {"PWD": os.fspath(sandbox.project.root)}


def _located(options: SolverOptions) -> list[str]:
    """The command's words. Its program is found from here, since it runs in the copy."""
    program, *arguments = words_of(options.command or "") or [""]
    if not shutil.which(program):
        raise AgentkitError(
            f"`{program}` is no program that can be run", "Check its path and mode."
        )
    if operators := _SHELL_OPERATORS.intersection(arguments):
        raise AgentkitError(
            f"no shell reads the command, so `{min(operators)}` would be an argument",
            "Put it in a script, or inside `sh -c '…' sh`, where the file is $1.",
        )
    return [str(Path(program).absolute()) if "/" in program else program, *arguments]


def _with_defaults(options: SolverOptions) -> SolverOptions:
    options.refuse_all_but("--seconds", "--set gives_up_with")
    command = shlex.join(_located(options))
    return structs.replace(options, command=command, seconds=options.seconds or SECONDS)


SOLVER = SolverKind(Program, defaults=_with_defaults)
