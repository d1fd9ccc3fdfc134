"""Start a stdio MCP server, make one call, and print its answer. With no tool, list the tools.

Exits 0 when the tool answered, 1 when it or the server refused, and 2 when no answer came.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import signal
import subprocess
import sys
from typing import Any, NoReturn

HANDSHAKE = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "mcp_call", "version": "1"},
}


def fail(message: str, code: int = 2) -> NoReturn:
    print(f"mcp_call: {message}", file=sys.stderr)
    sys.exit(code)


def send(server: subprocess.Popen[bytes], **message: Any) -> None:
    server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    server.stdin.flush()


def request(server: subprocess.Popen[bytes], number: int, method: str, params: Any) -> Any:
    send(server, id=number, method=method, params=params)
    for line in server.stdout:
        message = decoded(line.decode(errors="replace"))
        if not isinstance(message, dict):
            print(f"mcp_call: not protocol, on stdout: {line[:200]!r}", file=sys.stderr)
        elif message.get("id") == number and "method" not in message:
            if "error" in message:
                fail(f"{method} was refused: {json.dumps(message['error'])}", 1)
            return message["result"]
    fail(f"the server closed its output before it answered {method}")


def decoded(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def converse(server: subprocess.Popen[bytes], tool: str | None, arguments: Any) -> int:
    request(server, 1, "initialize", HANDSHAKE)
    send(server, method="notifications/initialized")
    if tool is None:
        for each in request(server, 2, "tools/list", {})["tools"]:
            print(f"{each['name']}({', '.join(each['inputSchema'].get('properties', ()))})")
        return 0
    result = request(server, 2, "tools/call", {"name": tool, "arguments": arguments})
    for block in result.get("content", ()):
        value = decoded(block["text"]) if "text" in block else block
        print(value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False))
    return 1 if result.get("isError") else 0


def stop(server: subprocess.Popen[bytes]) -> None:
    """Close its input; then signal its group, since a launcher leaves the real server behind."""
    with contextlib.suppress(OSError):
        server.stdin.close()
    for ending in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(subprocess.TimeoutExpired):
            server.wait(2)
        with contextlib.suppress(OSError):
            os.killpg(server.pid, ending)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, usage="%(prog)s [--timeout SECONDS] [TOOL [JSON]] -- SERVER..."
    )
    parser.add_argument("--timeout", type=int, default=600, metavar="SECONDS")
    parser.add_argument("tool", nargs="?")
    parser.add_argument("arguments", nargs="?", type=json.loads, default={})
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    options, command = parser.parse_args(words[:split]), words[split + 1 :]
    if not command:
        parser.error("give the server's command after --")
    try:
        pipe = subprocess.PIPE
        server = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
    except OSError as error:
        fail(f"cannot start {command[0]}: {error.strerror}")
    signal.signal(signal.SIGALRM, lambda *_: fail(f"no answer in {options.timeout} s"))
    signal.alarm(options.timeout)
    try:
        return converse(server, options.tool, options.arguments)
    except BrokenPipeError:
        fail("the server closed its input before it answered")
    finally:
        signal.alarm(0)
        stop(server)


if __name__ == "__main__":
    sys.exit(main())
