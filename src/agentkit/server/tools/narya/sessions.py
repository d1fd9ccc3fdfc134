"""Opening, syncing, listing and closing sessions, and `narya_health`."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import psutil

from agentkit.checkers.narya.commands import Command, split_commands
from agentkit.drivers.errors import Refusal
from agentkit.drivers.narya.driver import NaryaDriver
from agentkit.drivers.narya.kept import KeptFile, Load
from agentkit.drivers.narya.pool import if_free, using
from agentkit.drivers.narya.timeline import Limits
from agentkit.process.budget import MEGABYTE
from agentkit.process.task import Task
from agentkit.server.service import Service
from agentkit.server.tools.answers import Answer
from agentkit.server.tools.arguments import PathText, Positive, Seconds, said
from agentkit.server.tools.narya.access import (
    Named,
    SessionId,
    answer_from_session,
    describe_staleness,
    narya_folder,
    narya_source,
    open_session,
    open_sessions,
)
from agentkit.server.tools.narya.answers import (
    describe_command,
    describe_flags,
    describe_holes,
    describe_messages,
    describe_no,
    without_blanks,
)
from agentkit.server.tools.narya.envelope import File, NaryaArguments, describe_failure, narya_tool
from agentkit.server.tools.narya.reasons import NotFound
from agentkit.server.tools.narya.verdicts import SourceOnly
from agentkit.server.tools.tool import KNOWLEDGE

Line = Annotated[Positive | None, said("Load only up to the command here")]
Directory = Annotated[PathText | None, said("To import from, without a file")]


class Start(NaryaArguments, frozen=True, kw_only=True):
    file: File | None = None
    line: Line = None
    imports: Annotated[list[PathText] | None, said("To import first")] = None
    directory: Directory = None
    timeout: Seconds = None
    source_only: SourceOnly = False


class Close(NaryaArguments, frozen=True, kw_only=True):
    session_id: SessionId


class Sync(Close, frozen=True, kw_only=True):
    line: Line = None
    timeout: Seconds = None


class Health(NaryaArguments, frozen=True, kw_only=True):
    file: File | None = None


def start(service: Service, task: Task, request: Start) -> Answer:
    if not (request.file or request.directory or request.imports):
        raise Refusal("there is nothing to load", "Give a `file`, `imports` or a `directory`.")
    driver, file = _driver_for(service, request.file, request.directory)
    target = driver.target(file, task)
    kept = KeptFile(target, tuple(map(_import, request.imports or ())), request.source_only)
    with using(kept, task):
        name, evicted = driver.pool.add(kept, target.workspace.settings.max_sessions)
        try:
            answer = load(driver, kept, Limits(task, request.timeout), request.line)
        except BaseException:
            driver.pool.remove(name)
            raise
        extras = {
            "evicted_sessions": evicted,
            "retried_source_only": kept.timeline.from_source_because,
        }
        kept.timeline.rebuilt = False
    return {"session_id": name, **answer, **without_blanks(extras)}


def sync(service: Service, task: Task, request: Sync) -> Answer:
    _, driver, kept = open_session(service, request.session_id)
    if kept.file and not kept.file.is_file():
        raise NotFound(f"{kept.file} no longer exists", "Restore it, or close the session.")
    limits = Limits(task, request.timeout)
    return answer_from_session(
        service, task, request.session_id, lambda kept: load(driver, kept, limits, request.line)
    )


def load(driver: NaryaDriver, kept: KeptFile, limits: Limits, line: int | None = None) -> Answer:
    began = time.monotonic()
    target = driver.target(kept.timeline.target.file, limits.task)
    done = kept.sync(target, limits, line)
    holes = describe_holes(kept.holes(limits), kept.file)
    outputs = (each for each in done.messages if each[1].severity == "output")
    undone = "What narya_solve and narya_exec added is undone: only the file counts."
    return without_blanks(
        {
            **_describe_stop(done),
            "executed_commands": len(done.loaded),
            "total_commands": kept.total,
            "retracted_commands": done.retracted or None,
            "replayed_commands": done.replayed,
            "loaded_through_line": done.loaded[-1].end_line if done.loaded else None,
            "seconds": round(time.monotonic() - began, 3),
            "restarted": done.restarted_because,
            "note": undone if done.undid_extras else None,
            "messages": describe_messages(message for _, message in done.messages),
            "outputs": [{"line": each.line, "output": shown.text} for each, shown in outputs],
            **describe_flags(target, kept.text),
        }
    ) | {"holes": holes}


def close(service: Service, task: Task, request: Close) -> Answer:
    for name, driver, kept in open_sessions(service):
        if name == request.session_id:
            with using(kept, task):
                driver.pool.remove(name)
            return {"closed": True}
    return {"closed": False}


def list_sessions(service: Service, task: Task, request: NaryaArguments) -> Answer:
    return {"sessions": [_describe_session(each) for each in open_sessions(service)]}


def health(service: Service, task: Task, request: Health) -> Answer:
    driver, file = _driver_for(service, request.file, None)
    target = driver.target(file, task)
    setup, settings = target.setup(), target.workspace.settings
    project = {
        "root": setup.worktree,
        "narya": setup.program,
        "launcher": setup.launcher,
        **({"host": setup.host} if setup.host else {}),
        "flags": setup.flags,
        "flags_from": target.flags_from,
        "max_sessions": settings.max_sessions,
        "idle_timeout": settings.idle_timeout,
        "command_timeout": settings.timeout,
        "edit_timeout": settings.command_timeout,
    }
    return {"project": project, "version": setup.version, **list_sessions(service, task, request)}


def _driver_for(
    service: Service, file: str | None, directory: str | None
) -> tuple[NaryaDriver, Path]:
    return narya_source(service, file) if file else narya_folder(service, directory)


def _import(text: str) -> Command:
    """A path as `import "…"` takes it, or the whole command."""
    is_whole = text.split()[:1] in (["import"], ["export"])
    commands = split_commands(text if is_whole else f'import "{text}"')
    if len(commands) != 1:
        raise Refusal(f"`{text[:80]}` is not one import", "Give each as an item of `imports`.")
    return commands[0]


def _describe_stop(done: Load) -> Answer:
    if done.failed is None:
        return {}
    why = describe_failure(done.failure) if done.failure else describe_no(done.errors)
    if done.failed_in_preamble:
        return why | {"import_error": describe_messages(done.errors)}
    place = describe_command(done.failed)
    return why | {"error_at": without_blanks(place | {"interrupted": why.get("interrupted")})}


def _describe_session(session: Named) -> Answer:
    kept, now = session.kept, time.monotonic()
    answer = {
        "session_id": session.name,
        "project": kept.timeline.target.workspace.root,
        "file": kept.file,
        "idle_seconds": round(now - kept.used),
        "age_seconds": round(now - kept.created),
    }
    with if_free(kept) as is_free:
        state = _describe_state(kept) if is_free else {"alive": True}
    return without_blanks(answer | state | {"busy": not is_free})


def _describe_state(kept: KeptFile) -> Answer:
    timeline, resident = kept.timeline, None
    if timeline.process and timeline.is_alive and timeline.target.executable.environment.is_local:
        with suppress(psutil.Error):
            resident = psutil.Process(timeline.process.pid).memory_info().rss // MEGABYTE
    return {
        "alive": timeline.is_alive,
        "executed_commands": len(kept.loaded),
        "loaded_through_line": kept.loaded[-1].end_line if kept.loaded else None,
        "rss_mb": resident,
        **describe_staleness(kept),
    }


TOOLS = {
    "narya_start": narya_tool(
        Start,
        start,
        f"{KNOWLEDGE} Open a session: load a file into a kept Narya, up to its first error. Gives "
        "the `session_id`, and each hole's number, place, context and type.",
    ),
    "narya_sync": narya_tool(
        Sync,
        sync,
        f"{KNOWLEDGE} Call after each edit. Undoes from the first changed command and replays the "
        "rest, with imports kept loaded. Replayed holes get new numbers.",
    ),
    "narya_close": narya_tool(Close, close, "End a session, and free its memory."),
    "narya_sessions": narya_tool(
        NaryaArguments, list_sessions, "The open sessions, and which are behind their files."
    ),
    "narya_health": narya_tool(
        Health, health, "Narya's version, the flags and limits in use, and the sessions."
    ),
}
