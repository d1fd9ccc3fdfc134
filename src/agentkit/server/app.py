"""The server on stdio, on the official MCP SDK. Each call runs in a thread of its own."""

import asyncio
import os
import signal
import time
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from agentkit import __version__
from agentkit.calls.recorder.messages import session_in
from agentkit.drivers.errors import Refusal
from agentkit.drivers.types import Overrides
from agentkit.process.task import Task
from agentkit.server.dispatch import dispatch
from agentkit.server.pipes import open_pipes
from agentkit.server.screening import Incoming, screen_requests
from agentkit.server.service import Service
from agentkit.server.tools.registry import describe_tool, find_tool, instructions, offered_tools
from agentkit.server.tools.tool import Tool

MAX_CALLS_AT_ONCE = 32
PROGRESS_SECONDS = 1.0
SWEEP_SECONDS = 1.0


def serve(*, overrides: Overrides | None = None, exposed: Collection[str] = ()) -> None:
    service = Service(Path.cwd(), overrides)
    checkers = service.drivers.checkers_used()
    asyncio.run(_App(service, offered_tools(checkers, exposed)).run(checkers))


class _App:
    def __init__(self, service: Service, tools: Mapping[str, Tool]) -> None:
        self._service = service
        self._tools = tools
        self._workers = ThreadPoolExecutor(MAX_CALLS_AT_ONCE)
        self._tasks: set[Task] = set()

    async def run(self, checkers: list[str]) -> None:
        server = Server(
            checkers[0],
            version=__version__,
            instructions=instructions(self._service.folder, checkers),
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        server.middleware.clear()  # Its telemetry, which has no exporter here.
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, self._die_of, number)
        sweeper = asyncio.create_task(self._sweep())
        try:
            async with stdio_server(*await open_pipes()) as (requests, responses):
                onward, screened = anyio.create_memory_object_stream[Incoming]()
                screen = asyncio.create_task(screen_requests(requests, onward, responses.send))
                await server.run(screened, responses, server.create_initialization_options())
                await screen
        finally:
            sweeper.cancel()
            self._close()

    async def _list_tools(self, *_: object) -> types.ListToolsResult:
        entries = [describe_tool(name, tool) for name, tool in self._tools.items()]
        return types.ListToolsResult.model_validate({"tools": entries})

    async def _call_tool(
        self, context: ServerRequestContext[Any], request: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            find_tool(request.name, self._tools)
        except Refusal as refusal:
            raise MCPError(types.INVALID_PARAMS, f"{refusal.cause}. {refusal.remedy}") from None
        task = Task(session=session_in(dict(context.meta or {})))
        self._tasks.add(task)
        work = asyncio.get_running_loop().run_in_executor(
            self._workers, dispatch, self._service, task, request.name, request.arguments or {}
        )
        try:
            while not (await asyncio.wait([work], timeout=PROGRESS_SECONDS))[0]:
                seconds = round(time.monotonic() - task.began, 1)
                await context.session.report_progress(seconds, message=task.activity)
        finally:
            # If the client has cancelled, this is how the thread learns of it.
            task.cancelled.set()
            self._tasks.discard(task)
        reply = work.result()
        content = types.TextContent(text=reply.text)
        return types.CallToolResult(content=[content], is_error=reply.is_error)

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            await asyncio.to_thread(self._service.close_idle)

    def _close(self) -> None:
        for task in self._tasks:
            task.cancelled.set()
        self._workers.shutdown(cancel_futures=True)
        self._service.close()

    def _die_of(self, number: int) -> None:
        self._close()
        # An ordinary exit would wait for the SDK, which waits for the end of stdin.
        os._exit(128 + number)
