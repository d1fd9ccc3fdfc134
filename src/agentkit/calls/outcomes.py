"""How a call ended, read from the server's response."""

import json
from typing import Any


def classify(response: dict[str, Any]) -> str:
    if "error" in response:
        return "failed"
    if response["result"].get("isError"):
        return "refused"
    try:
        answer = json.loads(response["result"]["content"][0]["text"])
    except (LookupError, ValueError):
        return "unknown"
    return "rejected" if isinstance(answer, dict) and answer.get("success") is False else "ok"
