"""agentkit's own tools on the index, which answer as the commands do."""

import msgspec

from agentkit.drivers.errors import Refusal
from agentkit.drivers.types import Address
from agentkit.index.lookup import lookup as look_up
from agentkit.index.outline import outline as outline_of
from agentkit.process.task import Task, milliseconds_since
from agentkit.search import query as queries
from agentkit.search.for_goal import search_for_goal
from agentkit.server.service import Service
from agentkit.server.tools import library
from agentkit.server.tools.answers import Answer


def search(service: Service, task: Task, request: library.Search) -> Answer:
    query = queries.Query(
        words=request.query, name=request.name, pattern=request.type, limit=request.limit
    )
    address = Address(request.line, request.column or request.col, request.hole_index)
    if request.file_path is None:
        if address != Address():
            raise Refusal("a hole needs a `filePath`", "Name the file that holds it.")
        query.require_something()
        catalogue = service.library(request.project_path).catalogue(task)
        return _timed(queries.search(catalogue, query, task), task)
    driver, file = service.source(request.file_path)
    catalogue = service.library(request.file_path).catalogue(task, file)
    if query and address == Address():
        return _timed(queries.search(catalogue, query, task, file), task)
    return _timed(search_for_goal(catalogue, query, driver, file, address, task), task)


def lookup(service: Service, task: Task, request: library.Lookup) -> Answer:
    return _timed(look_up(service.library(request.project_path).index(task), request.name), task)


def outline(service: Service, task: Task, request: library.Outline) -> Answer:
    _, file = service.source(request.file_path)
    return _timed(outline_of(service.drivers, file), task)


def _timed(result: msgspec.Struct, task: Task) -> Answer:
    return {**msgspec.to_builtins(result), "elapsedMs": milliseconds_since(task.began)}
