"""From a request's file, folder or session ID to the driver's own objects."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, NamedTuple, cast

from agentkit.drivers.narya.driver import NaryaDriver
from agentkit.drivers.narya.kept import KeptFile
from agentkit.drivers.narya.pool import using
from agentkit.drivers.narya.target import NO_FILE
from agentkit.errors import AgentkitError
from agentkit.process.task import Task
from agentkit.server.paths import RequestedPath
from agentkit.server.service import Service
from agentkit.server.tools.answers import Answer
from agentkit.server.tools.arguments import PathText, said
from agentkit.server.tools.narya.envelope import describe_failure
from agentkit.server.tools.narya.reasons import NotFound

SessionId = Annotated[PathText, said("From narya_start")]


class Named(NamedTuple):
    name: str
    driver: NaryaDriver
    kept: KeptFile


def narya_source(service: Service, file: str) -> tuple[NaryaDriver, Path]:
    requested = RequestedPath("file", file, service.folder)
    source, root = requested.locate_source(service.drivers.worktrees, "narya")
    return _driver(service, root), source


def narya_folder(service: Service, directory: str | None) -> tuple[NaryaDriver, Path]:
    """With a file's name in it that stands for commands which come from no file."""
    requested = RequestedPath("directory", directory or ".", service.folder)
    folder, root = requested.locate(service.drivers.worktrees)
    if not folder.is_dir():
        raise requested.refusal(folder, "notAFolder", "is not a folder", "Pass a file as `file`.")
    return _driver(service, root), folder / NO_FILE


def open_sessions(service: Service) -> Iterator[Named]:
    for driver in service.drivers.in_use():
        if isinstance(driver, NaryaDriver):
            yield from (Named(name, driver, kept) for name, kept in driver.pool.sessions.items())


def session_on(service: Service, file: Path) -> str | None:
    """The ID of a session that has the file loaded."""
    return next((each.name for each in open_sessions(service) if each.kept.file == file), None)


def open_session(service: Service, session_id: str) -> Named:
    sessions = {each.name: each for each in open_sessions(service)}
    if session_id not in sessions:
        listed = f"There are: {', '.join(sessions)}." if sessions else "Call narya_start."
        raise NotFound(f"there is no session `{session_id[:80]}`", listed)
    return sessions[session_id]


def answer_from_session(
    service: Service, task: Task, session_id: str, ask: Callable[[KeptFile], Answer]
) -> Answer:
    """Whether it is yes or no, it says if the session is behind the disk, or was rebuilt."""
    with using(open_session(service, session_id).kept, task) as kept:
        open_session(service, session_id)  # It may have been closed during the wait.
        timeline, earlier_reason = kept.timeline, kept.timeline.from_source_because
        try:
            answer = ask(kept)
        except AgentkitError as error:
            answer = describe_failure(error)
        if timeline.rebuilt:
            answer["rebuilt"], timeline.rebuilt = True, False
        if timeline.from_source_because not in (None, earlier_reason):
            answer["retried_source_only"] = timeline.from_source_because
        return answer | describe_staleness(kept)


def describe_staleness(kept: KeptFile) -> Answer:
    reason = kept.staleness()
    return {"stale_warning": f"{reason}. Call narya_sync."} if reason else {}


def _driver(service: Service, root: Path) -> NaryaDriver:
    return cast(NaryaDriver, service.drivers.get(root, "narya"))
