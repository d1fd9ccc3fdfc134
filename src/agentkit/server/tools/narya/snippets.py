"""`narya_exec` and `narya_check`: commands that no file holds."""

from typing import Annotated

from agentkit.checkers.narya.commands import Command, split_commands
from agentkit.drivers.errors import Refusal
from agentkit.drivers.narya.kept import KeptFile
from agentkit.drivers.narya.places import moved_to
from agentkit.drivers.narya.timeline import Limits
from agentkit.process.errors import ToolFailure
from agentkit.process.task import Task
from agentkit.server.service import Service
from agentkit.server.tools.answers import Answer
from agentkit.server.tools.arguments import PathText, Seconds, Text, said
from agentkit.server.tools.narya.access import (
    SessionId,
    answer_from_session,
    narya_folder,
    narya_source,
    session_on,
)
from agentkit.server.tools.narya.answers import (
    describe_command,
    describe_holes,
    describe_messages,
    describe_no,
    without_blanks,
)
from agentkit.server.tools.narya.envelope import NaryaArguments, describe_failure, narya_tool
from agentkit.server.tools.narya.sessions import Directory, Start, load, start
from agentkit.server.tools.narya.verdicts import describe_run
from agentkit.server.tools.tool import KNOWLEDGE

_COMMAND_SHOWN = 200
_SHOW_OLD_HOLES = ("show", "echo", "synth")


class Exec(NaryaArguments, frozen=True, kw_only=True):
    session_id: SessionId
    commands: Annotated[Text, said("Such as def, echo, import")]
    timeout: Seconds = None


class Check(NaryaArguments, frozen=True, kw_only=True):
    source: Annotated[Text, said("Commands")]
    file: Annotated[PathText | None, said("After whose commands")] = None
    directory: Directory = None
    timeout: Seconds = None


def execute(service: Service, task: Task, request: Exec) -> Answer:
    commands, limits = _commands(request.commands, ("quit",)), Limits(task, request.timeout)
    return answer_from_session(
        service, task, request.session_id, lambda kept: _run_all(kept, commands, limits)
    )


def check(service: Service, task: Task, request: Check) -> Answer:
    if not request.file:
        driver, file = narya_folder(service, request.directory)
        content = request.source.encode()
        return describe_run(driver.run(file, task, content=content, timeout=request.timeout))
    commands = _commands(request.source, ("quit", "solve", "undo"))
    driver, file = narya_source(service, request.file)
    limits = Limits(task, request.timeout)
    name = session_on(service, file) or start(service, task, Start(file=request.file))["session_id"]

    def ask(kept: KeptFile) -> Answer:
        if kept.staleness():
            load(driver, kept, Limits(task))
        before = len(kept.timeline.steps)
        try:
            answer = _run_all(kept, commands, limits)
        finally:
            kept.timeline.retract(before)
        return {**answer, "undone": True, "session_id": name, **_describe_shortfall(kept)}

    return answer_from_session(service, task, name, ask)


def _commands(text: str, refused: tuple[str, ...]) -> list[Command]:
    commands = split_commands(text)
    if not commands or commands[0].keyword is None:
        raise Refusal("this does not start with a command", "Start with def, echo, import, ….")
    for each in commands:
        if each.keyword in refused:
            raise Refusal(f"`{each.keyword}` cannot be run here", "Leave it out.")
    return commands


def _run_all(kept: KeptFile, commands: list[Command], limits: Limits) -> Answer:
    """Up to the first that fails."""
    results: list[Answer] = []
    for command in commands:
        shown = command.text[:_COMMAND_SHOWN] + "…" * (len(command.text) > _COMMAND_SHOWN)
        try:
            reply = kept.run(command, limits)
        except ToolFailure as failure:
            stopped = {"command": shown, "ok": False}
            return describe_failure(failure) | {"results": [*results, stopped]}
        result = {
            "command": shown,
            "ok": reply.ok,
            "output": reply.output,
            "messages": describe_messages(moved_to(each, command, None) for each in reply.messages),
            "holes" if command.keyword in _SHOW_OLD_HOLES else "new_holes": describe_holes(
                map(kept.placed_goal, reply.goals), kept.file
            ),
        }
        results.append(without_blanks(result))
        if not reply.ok:
            return describe_no(reply.errors) | {"results": results}
    return {"results": results}


def _describe_shortfall(kept: KeptFile) -> Answer:
    if len(kept.loaded) == kept.total:
        return {}
    note = f"Only {len(kept.loaded)} of the file's {kept.total} commands were loaded before this."
    return without_blanks(
        {"file_error": kept.failed and describe_command(kept.failed), "note": note}
    )


TOOLS = {
    "narya_exec": narya_tool(
        Exec,
        execute,
        f"{KNOWLEDGE} Run commands in a session, up to the first that fails. They last until the "
        "next narya_sync.",
    ),
    "narya_check": narya_tool(
        Check,
        check,
        "Check a snippet. With `file`: quickly, after that file's commands, and then undone, with "
        "no verdict. Without: in a fresh Narya, where it needs its own imports.",
    ),
}
