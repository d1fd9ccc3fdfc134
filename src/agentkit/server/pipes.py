"""Stdio on the event loop itself.

The SDK hands each read, write and flush to a thread, which costs as much as a warm question does.
"""

import asyncio
import os
import stat
import sys

from anyio import AsyncFile


class _Input(AsyncFile[str]):
    def __init__(self, reader: asyncio.StreamReader) -> None:
        super().__init__(sys.stdin)
        self._reader = reader

    async def readline(self) -> str:
        return (await self._reader.readline()).decode(errors="replace")


class _Output(AsyncFile[str]):
    def __init__(self, transport: asyncio.WriteTransport) -> None:
        super().__init__(sys.stdout)
        self._transport = transport

    async def write(self, text: str) -> int:
        self._transport.write(text.encode())
        return len(text)

    async def flush(self) -> None:
        while self._transport.get_write_buffer_size():
            await asyncio.sleep(0.001)


async def open_pipes() -> tuple[AsyncFile[str], AsyncFile[str]] | tuple[None, None]:
    """Stdin and stdout for the SDK. Where they are not pipes, it is left to open its own."""
    if not all(stat.S_ISFIFO(os.fstat(descriptor).st_mode) for descriptor in (0, 1)):
        return None, None
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(limit=sys.maxsize)
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin)
    transport, _ = await loop.connect_write_pipe(asyncio.Protocol, sys.stdout)
    return _Input(reader), _Output(transport)
