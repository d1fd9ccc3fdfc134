"""The recorder's journal: one line when a call is made, and one when it is answered."""

import json
import os
import time
from typing import Any

from agentkit.calls.outcomes import classify
from agentkit.project.checkout import Checkout
from agentkit.runs.identity import current_session, is_scripted
from agentkit.runs.location import writable_store


class Journal:
    def __init__(self, checkout: Checkout, server: str) -> None:
        folder = writable_store(checkout) / "journals"
        folder.mkdir(mode=0o700, exist_ok=True)
        path = folder / f"{os.urandom(8).hex()}.jsonl"
        self._descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        self._pending: dict[str, str] = {}
        self._write(event="open", server=server, session=current_session(), scripted=is_scripted())

    def saw_request(self, line: bytes) -> None:
        message = _parse(line)
        parameters = message.get("params") or {}
        meta = parameters.get("_meta") or {}
        if client := parameters.get("clientInfo") or meta.get("io.modelcontextprotocol/clientInfo"):
            self._write(event="client", name=client.get("name"), version=client.get("version"))
        if message.get("method") == "tools/call":
            key = meta.get("claudecode/toolUseId") or meta.get("callId") or os.urandom(8).hex()
            self._pending[repr(message.get("id"))] = key
            self._write(event="call", key=key, tool=parameters.get("name"))

    def saw_response(self, line: bytes) -> None:
        message = _parse(line)
        if "method" not in message and (key := self._pending.pop(repr(message.get("id")), None)):
            self._write(event="answer", key=key, outcome=classify(message))

    def _write(self, **event: object) -> None:
        os.write(self._descriptor, json.dumps({**event, "time": time.time()}).encode() + b"\n")


def _parse(line: bytes) -> dict[str, Any]:
    try:
        message = json.loads(line)
    except ValueError:
        return {}
    return message if isinstance(message, dict) else {}
