"""An attempt by an agent client. Whatever kept the model from trying makes it an anomaly."""

import shutil
from collections import Counter
from collections.abc import Sequence

from agentkit.bench.solver import Anomaly, Effort, Sandbox, SolverOptions
from agentkit.bench.solvers.agents.headless import SERVER_NAME, Headless
from agentkit.bench.solvers.agents.limits import TIME_LIMIT, AgentSettings
from agentkit.bench.solvers.agents.tool_use import as_steps, has_run, served_tools, uses_in
from agentkit.bench.solvers.agents.watch import Watch
from agentkit.bench.solvers.command import environment_in
from agentkit.bench.solvers.settings import read_settings, words_of
from agentkit.calls.session_log import Use
from agentkit.errors import AgentkitError
from agentkit.files import read_text
from agentkit.process.child import Command, tail
from agentkit.process.task import Task
from agentkit.rendering import render
from agentkit.runs.calls import Call
from agentkit.runs.identity import is_scripted, now

_QUOTED_CHARACTERS = 24_000
"""Of the file, in the prompt. At four bytes each, that still fits in one argument."""
_REMEDY = "Remove the cause, and run again with --resume."


class Agent:
    def __init__(self, kind: type[Headless], options: SolverOptions) -> None:
        self._kind, self._options = kind, options
        self._settings = read_settings(options, AgentSettings)
        self._arguments = words_of(self._settings.arguments)
        if not shutil.which(kind.client.program):
            raise AgentkitError(
                f"`{kind.client.program}` is not on PATH", f"Install {kind.client.title}."
            )

    def solve(self, sandbox: Sandbox, task: Task) -> Effort:
        sandbox.seed_index()
        headless = self._kind(self._options, sandbox.project.root)
        watch, prompt, began = Watch(headless, self._settings), self._prompt(sandbox), now()
        exit_code = watch.run(self._command(headless, sandbox, prompt), task)
        files = {
            "prompt.txt": prompt.encode(),
            "stream.jsonl": b"".join(watch.stream),
            "transcript.jsonl": watch.transcript.read_bytes() if watch.transcript else b"",
            "messages.txt": "\n".join(watch.messages).encode(),
        }
        uses = uses_in(files["transcript.jsonl"] or files["stream.jsonl"])
        effort = Effort(
            ending=watch.cap or headless.ending,
            turns=headless.turns,
            cost_usd=watch.cost_usd,
            tool_calls=Counter(use.tool for use in uses or () if has_run(use)),
            steps=as_steps(uses or (), began),
            files={name: data for name, data in files.items() if data},
            scripted=is_scripted(),
        )
        if fault := _fault(headless, watch, exit_code) or _wrong_tools(headless, uses, sandbox):
            raise Anomaly(f"{headless.client.title}: {fault}", _REMEDY, effort)
        return effort

    def _prompt(self, sandbox: Sandbox) -> str:
        """The same in every arm. It quotes the file, since not every arm has a tool to read one."""
        text = read_text(sandbox.file)
        return render(
            "bench/prompt.txt.j2",
            (),
            file=sandbox.file.relative_to(sandbox.project.root).as_posix(),
            holes=sandbox.holes,
            text=text[-_QUOTED_CHARACTERS:],
            is_cut=len(text) > _QUOTED_CHARACTERS,
            more=self._settings.prompt,
        )

    def _command(self, headless: Headless, sandbox: Sandbox, prompt: str) -> Command:
        client, (flags, variables) = headless.client, headless.prepare()
        model = [f"--model={self._options.model}"] if self._options.model else []
        words = [client.program, *client.headless, *flags, *model, *self._arguments]
        return Command(
            [*words, *headless.with_prompt(prompt)],
            sandbox.project.root,
            environment_in(sandbox) | variables,
        )


def _fault(headless: Headless, watch: Watch, exit_code: int) -> str | None:
    if headless.failure and not watch.cap:
        return headless.failure
    if not headless.ending and not watch.cap:
        return f"it ended with exit code {exit_code} and no result. {tail(watch.messages)}".strip()
    if watch.cap == TIME_LIMIT and headless.retried:
        return f"its time ran out after waiting for the model: {headless.retried}"
    if not headless.turns:
        return f"no response of the model was seen. {tail(watch.messages)}".strip()
    return None


def _wrong_tools(headless: Headless, uses: Sequence[Use] | None, sandbox: Sandbox) -> str | None:
    """Clients change, so the arm is checked against what really ran."""
    if uses is None:
        return "its log cannot be read"
    for use in filter(has_run, uses):
        if use.server:
            is_foreign = use.server != SERVER_NAME or not headless.has_server
        else:
            is_foreign = use.tool in headless.client.shell_tools and not headless.has_shell
        if is_foreign:
            return f"it used `{use.tool}`, which the arm `{headless.options.arm}` does not offer"
    if not headless.has_server or any(isinstance(use, Call) for use in uses):
        return None
    served = served_tools(sandbox.project)
    if not served or any(use.server == SERVER_NAME and use.tool in served for use in uses):
        return "the server's tools did not reach the model"
    return None
