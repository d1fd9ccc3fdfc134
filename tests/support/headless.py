"""Shell scripts that stand in for a headless agent client."""

import json
import shlex

SESSION = "0123abcd-0000-4000-8000-000000000000"
HANG = "sleep 600"


def install(path, *lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(["#!/bin/sh", *lines, ""]))
    path.chmod(0o755)


def printed(*events):
    return shlex.join(["printf", "%s\\n", *map(json.dumps, events)])


def claude_call(number, tool, arguments, answer, is_error=False):
    use = {"type": "tool_use", "id": f"toolu_{number}", "name": tool, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": use["id"], "content": answer}
    response = {"id": f"msg_{number}", "model": "scripted", "content": [use]}
    reply = {"content": [result | {"is_error": is_error}]}
    return printed(
        {"type": "assistant", "session_id": SESSION, "message": response},
        {"type": "user", "session_id": SESSION, "message": reply},
    )


def claude_result(kind="success", **fields):
    usual = {"type": "result", "subtype": kind, "is_error": kind != "success"}
    return printed(usual | {"session_id": SESSION, "total_cost_usd": 0.25} | fields)
