"""Two kinds of request that the SDK does not answer as agda-mcp's clients expect."""

import json
from collections.abc import AsyncIterable, Awaitable, Callable
from contextlib import suppress

from anyio.abc import ObjectSendStream
from mcp import types
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

Incoming = SessionMessage | Exception
_BARE_INITIALIZE = {
    "protocolVersion": "2024-11-05",
    "capabilities": {},
    "clientInfo": {"name": "unknown", "version": ""},
}


async def screen_requests(
    requests: AsyncIterable[Incoming],
    onward: ObjectSendStream[Incoming],
    reply: Callable[[SessionMessage], Awaitable[None]],
) -> None:
    """Answer a line that is not JSON, and fill in what an `initialize` leaves out."""
    async with onward:
        async for each in requests:
            if isinstance(each, SessionMessage):
                request = each.message
                if isinstance(request, types.JSONRPCRequest) and request.method == "initialize":
                    request.params = {**_BARE_INITIALIZE, **(request.params or {})}
            elif _is_not_json(each):
                error = types.ErrorData(code=types.PARSE_ERROR, message="Parse error")
                await reply(SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=None, error=error)))
            await onward.send(each)


def _is_not_json(error: Exception) -> bool:
    """The SDK itself answers what only its own parser refuses."""
    if not isinstance(error, ValidationError) or error.errors()[0]["type"] != "json_invalid":
        return False
    line = error.errors()[0]["input"]
    with suppress(RecursionError):
        try:
            json.loads(line)
        except ValueError as fault:
            return isinstance(fault, json.JSONDecodeError) and bool(line.strip())
    return False
