"""Starting an MCP server as a client would, and asking it a question or two."""

import json
import logging
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import anyio
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.types import Implementation, TextContent

from agentkit import __version__
from agentkit.calls.recorder.relay import NO_LOG_VARIABLE
from agentkit.checkers.checker import ServerCheck
from agentkit.checkers.registry import CHECKERS
from agentkit.install.clients.base import START_SECONDS
from agentkit.install.pieces.base import lookup


class Answer(NamedTuple):
    tools: tuple[str, ...] = ()
    failure: str | None = None
    """Why it listed no tools."""
    checker_version: str | None = None
    check_failure: str | None = None
    """Why the built-in server could not check a module."""


def probe(command: Sequence[str], env: Mapping[str, str], root: Path, built_in: bool) -> Answer:
    """Its calls are not logged: they are no evidence of anyone's work."""
    server = StdioServerParameters(
        command=command[0], args=list(command[1:]), env={**env, NO_LOG_VARIABLE: "1"}, cwd=root
    )
    # The SDK logs a traceback for each line of a launcher's banner.
    logging.getLogger("mcp").setLevel(logging.CRITICAL)
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            client = Client(
                stdio_client(server, errlog=log),
                client_info=Implementation(name="agentkit-doctor", version=__version__),
            )
            return anyio.run(_ask, client, root if built_in else None)
        except Exception as error:  # A broken server can fail the SDK in any way.
            log.seek(0)
            said = " ".join(" ".join(log.read().strip().splitlines()[-2:]).split())
            return Answer(failure=said[-300:] or _cause(error))


async def _ask(client: Client, root: Path | None) -> Answer:
    with anyio.fail_after(START_SECONDS):
        async with client:
            tools = tuple(tool.name for tool in (await client.list_tools()).tools)
            for check in (each.server_check for each in CHECKERS.values()):
                if root and check and check.tool in tools:
                    return await _run_check(client, check, root, tools)
            return Answer(tools)


async def _call(client: Client, tool: str, arguments: dict[str, str]) -> dict[str, Any]:
    result = await client.call_tool(tool, arguments)
    text = "".join(part.text for part in result.content if isinstance(part, TextContent))
    return dict(json.loads(text)) if text.startswith("{") else {"error": text}


async def _run_check(
    client: Client, check: ServerCheck, root: Path, tools: tuple[str, ...]
) -> Answer:
    # The server refuses files outside the worktree. This folder hides itself from git.
    with tempfile.TemporaryDirectory(prefix=".agentkit-doctor-", dir=root) as folder:
        for name, text in {".gitignore": "*\n", **check.files}.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        paths = {key: str(Path(folder, name)) for key, name in check.file_arguments.items()}
        answer = await _call(client, check.tool, paths)
    failure = None if answer.get(check.passed_key) else str(answer.get("error") or answer)[:300]
    return Answer(tools, None, lookup(answer, check.version_keys), failure)


def _cause(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return _cause(error.exceptions[0])
    if isinstance(error, TimeoutError):
        return f"no answer in {START_SECONDS} s"
    return str(error) or type(error).__name__
