"""One scripted session, written out as each client and server would log it."""

import json
import shlex
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

BEGINNING = datetime(2026, 3, 2, 12, tzinfo=UTC).timestamp()
ACCEPTED = {"success": True, "verdict": {"exitCode": 0}}
REJECTED = {
    "success": False,
    "verdict": {"exitCode": 42},
    "diagnostics": [{"severity": "error", "code": "UnequalTerms", "message": "m != n of type ℕ"}],
}


@dataclass(frozen=True)
class Act:
    """A use of a tool. `kind` is answer, error, broken, denied or shell."""

    tool: str
    arguments: dict = field(default_factory=dict)
    text: str = json.dumps(ACCEPTED)
    kind: str = "answer"
    exit_code: int = 0
    key: str = ""
    start: float = 0
    end: float = 0

    @property
    def sent(self):
        return self.kind not in ("denied", "shell")

    @property
    def result(self):
        return {"content": [{"type": "text", "text": self.text}], "isError": self.kind == "error"}


def shell(command, exit_code):
    return Act("shell", {"command": command}, "output", "shell", exit_code)


CHECK = Act("check_file", {"filePath": "src/Nat.agda"})
EVERY_KIND = (
    replace(CHECK, text=json.dumps(REJECTED)),
    CHECK,
    CHECK,
    Act("type_of", {"filePath": "src/Nat.agda", "expr": "suc"}, '{"type": "ℕ → ℕ"}'),
    Act("check_file", {"filePath": "Gone.agda"}, "no such file: Gone.agda", "error"),
    Act("check_project", {}, "internal error", "broken"),
    Act("fill_hole", {"candidate": "refl"}, kind="denied"),
    shell("make check", 2),
    shell("ls", 0),
)
EVERY_COUNT = {"check_file": 4, "type_of": 1, "check_project": 1}
EVERY_OUTCOME = {"ok": 3, "rejected": 1, "refused": 1, "failed": 1, "unknown": 0}


def iso(time):
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


def write_log(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records))
    return path


class Session:
    """Each act takes half a second, and the next begins a quarter of a second later."""

    def __init__(self, acts=EVERY_KIND, name="session-one", cwd="/work/peano", start=BEGINNING):
        self.name, self.cwd, self.start = name, str(cwd), start
        self.acts = [
            replace(act, key=f"call_{name}_{n:016}", start=at, end=at + 0.5)
            for n, act in enumerate(acts)
            for at in [start + 1 + 0.75 * n]
        ]

    def wire(self, client="gemini-cli-mcp-client", id_field=None, meta=None):
        """What a recorder sees, for `Evidence.journal`."""
        hello = {"clientInfo": {"name": client, "version": "1.0"}}
        tools = [{"name": name} for name in (*EVERY_COUNT, "fill_hole")]
        yield self.start, True, {"id": 0, "method": "initialize", "params": hello}
        yield self.start + 0.5, False, {"id": 1, "result": {"tools": tools}}
        for number, act in enumerate((act for act in self.acts if act.sent), 2):
            told = {**(meta or {}), **({id_field: act.key} if id_field else {})}
            params = {"name": act.tool, "arguments": act.arguments, "_meta": told}
            yield act.start + 0.05, True, {"id": number, "method": "tools/call", "params": params}
            error = {"error": {"code": -32603, "message": act.text}}
            answer = error if act.kind == "broken" else {"result": act.result}
            yield act.end - 0.05, False, {"id": number, **answer}

    def claude_record(self, kind, time, content, **more):
        message = {"role": kind, "content": content}
        if kind == "assistant":
            message["model"], more["effort"] = "model-a", "high"
        place = {"sessionId": self.name, "cwd": self.cwd, "version": "2.1.0"}
        return {"type": kind, "timestamp": iso(time), "message": message, **place, **more}

    def claude(self, history=()):
        offered = [f"mcp__agda__{name}" for name in (*EVERY_COUNT, "fill_hole")]
        tools = {"type": "deferred_tools_delta", "addedNames": ["WebFetch", *offered]}
        yield {"type": "queue-operation", "timestamp": iso(self.start), "sessionId": self.name}
        yield self.claude_record("user", self.start, "Prove it.")
        yield {"type": "attachment", "attachment": tools, "sessionId": self.name}
        for act in (*history, *self.acts):
            name = "Bash" if act.kind == "shell" else f"mcp__agda__{act.tool}"
            use = {"type": "tool_use", "id": act.key, "name": name, "input": act.arguments}
            content = {
                "answer": act.result["content"],
                "denied": f"Claude requested permissions to use {name}.",
                "shell": f"Exit code {act.exit_code}\noutput" if act.exit_code else "output",
            }.get(act.kind, act.text)
            failed = bool(act.exit_code) or act.kind not in ("answer", "shell")
            result = {"tool_use_id": act.key, "content": content, "is_error": failed}
            yield self.claude_record("assistant", act.start, [use])
            yield self.claude_record("user", act.end, [{"type": "tool_result", **result}])

    def claude_stream(self):
        servers = [{"name": "agda", "status": "connected"}]
        yield {"type": "system", "subtype": "init", "session_id": self.name, "mcp_servers": servers}
        for record in self.claude():
            if "message" in record:
                yield {
                    "type": record["type"],
                    "message": record["message"],
                    "session_id": self.name,
                }

    def _codex_item(self, act, types):
        if act.kind == "shell":
            command = ["/bin/bash", "-lc", act.arguments["command"]]
            return {"type": types[1], "command": command, "exit_code": act.exit_code}
        item = {"type": types[0], "server": "agda", "tool": act.tool, "arguments": act.arguments}
        item["status"] = "completed" if act.kind == "answer" else "failed"
        if act.kind == "denied":
            return {**item, "error": {"message": "MCP tool call requires approval"}}
        if act.kind == "broken":
            return {**item, "error": {"message": f"tool call error: Mcp error: -32603: {act.text}"}}
        return {**item, "result": {"content": act.result["content"]}}

    def _rollout(self, payloads, **opening):
        opening = {"id": self.name, "cwd": self.cwd, "cli_version": "0.1.0", **opening}
        turn = {"model": "model-a", "effort": "high"}
        yield {"timestamp": iso(self.start), "type": "session_meta", "payload": opening}
        yield {"timestamp": iso(self.start), "type": "turn_context", "payload": turn}
        for time, kind, payload in payloads:
            yield {"timestamp": iso(time), "type": kind, "payload": payload}

    def codex(self, root=None):
        def payloads():
            servers = [{"type": "input_text", "text": "<tools>\n- mcp__agda: Agda.\n</tools>"}]
            yield self.start, "response_item", {"role": "developer", "content": servers}
            for act in self.acts:
                script = {"type": "custom_tool_call", "call_id": f"x{act.key}", "name": "exec"}
                item = self._codex_item(act, ("McpToolCall", "CommandExecution"))
                item.update(id=act.key, duration={"secs": 0, "nanos": 500_000_000})
                yield act.start, "response_item", script
                yield act.end, "event_msg", {"type": "item_completed", "item": item}

        return self._rollout(payloads(), session_id=root or self.name)

    def old_codex(self):
        def payloads():
            for act in self.acts:
                key = {"call_id": act.key}
                request = {"name": act.tool, "namespace": "mcp__agda__", **key}
                arguments = act.arguments
                if act.kind == "shell":
                    request, arguments = (
                        {"name": "exec_command", **key},
                        {"cmd": arguments["command"]},
                    )
                request.update(type="function_call", arguments=json.dumps(arguments))
                yield act.start, "response_item", request
                if act.kind != "shell":
                    error = self._codex_item(act, "ab").get("error")
                    end = {"type": "mcp_tool_call_end", **key}
                    end["invocation"] = {"server": "agda", "tool": act.tool, "arguments": arguments}
                    end["result"] = {"Err": error["message"]} if error else {"Ok": act.result}
                    yield act.end, "event_msg", end
                output = f"Process exited with code {act.exit_code}\nOutput:\n{act.text}"
                yield (
                    act.end,
                    "response_item",
                    {"type": "function_call_output", "output": output, **key},
                )

        return self._rollout(payloads())

    def codex_stream(self):
        yield {"type": "thread.started", "thread_id": self.name}
        for number, act in enumerate(self.acts):
            item = self._codex_item(act, ("mcp_tool_call", "command_execution"))
            item["id"] = f"item_{number}"
            if act.kind == "shell":
                item["command"] = shlex.join(item["command"])
            unfinished = {"status": "in_progress", "result": None, "error": None, "exit_code": None}
            yield {"type": "item.started", "item": {**item, **unfinished}}
            yield {"type": "item.completed", "item": item}
        yield {"type": "turn.completed", "usage": {"input_tokens": int(self.start) % 10**6}}

    def _gemini_outcome(self, act):
        name = "run_shell_command" if act.kind == "shell" else f"mcp_agda_{act.tool}"
        if act.kind in ("answer", "shell"):
            return name, None
        if act.kind == "denied":
            return name, "Tool execution denied by policy."
        broken = {"error": {"message": f"MCP error -32603: {act.text}"}}
        parts = [{"functionResponse": {"response": broken if act.kind == "broken" else act.result}}]
        return name, f"MCP tool '{act.tool}' reported tool error with response: {json.dumps(parts)}"

    def gemini(self, kind="main"):
        yield {
            "sessionId": self.name,
            "projectHash": "0",
            "startTime": iso(self.start),
            "kind": kind,
        }
        for act in self.acts:
            name, error = self._gemini_outcome(act)
            message = {"type": "gemini", "timestamp": iso(act.start), "model": "model-a"}
            call = {"id": act.key, "name": name, "args": act.arguments, "status": "scheduled"}
            yield {**message, "toolCalls": [call]}
            output = act.text + (f"\nExit Code: {act.exit_code}" if act.exit_code else "")
            response = {"error": error} if error else {"output": output}
            call = {**call, "status": "error" if error else "success", "timestamp": iso(act.end)}
            call.update(
                result=[{"functionResponse": {"response": response}}], resultDisplay=act.text
            )
            yield {**message, "toolCalls": [call]}
            yield {"$set": {"lastUpdated": iso(act.end)}}

    def gemini_stream(self):
        yield {"type": "init", "timestamp": iso(self.start), "session_id": self.name}
        for act in self.acts:
            name, error = self._gemini_outcome(act)
            use = {"tool_id": act.key, "tool_name": name, "parameters": act.arguments}
            result = {"tool_id": act.key, "status": "success", "output": act.text}
            if error:
                result.update(status="error", error={"message": error})
            yield {"type": "tool_use", "timestamp": iso(act.start), **use}
            yield {"type": "tool_result", "timestamp": iso(act.end), **result}

    def _opencode_parts(self):
        for act in self.acts:
            error = {
                "error": act.text,
                "broken": f"MCP error -32603: {act.text}",
                "denied": "The user rejected permission to use this specific tool call.",
            }.get(act.kind)
            state = {
                "input": act.arguments,
                "time": {"start": act.start * 1e3, "end": act.end * 1e3},
            }
            done = {"status": "completed", "output": act.text, "metadata": {"exit": act.exit_code}}
            state.update({"status": "error", "error": error} if error else done)
            tool = "bash" if act.kind == "shell" else f"agda_{act.tool}"
            yield {"type": "tool", "tool": tool, "callID": act.key, "state": state}

    def opencode(self):
        info = {
            "id": f"ses_{self.name}",
            "directory": self.cwd,
            "time": {"created": self.start * 1e3},
        }
        parts = self._opencode_parts()
        messages = [{"info": {"modelID": "model-a"}, "parts": [part]} for part in parts]
        yield {"info": info, "messages": messages}

    def opencode_stream(self):
        for part in self._opencode_parts():
            yield {"type": "tool_use", "sessionID": f"ses_{self.name}", "part": part}

    def narya(self):
        for act in (act for act in self.acts if act.sent):
            rejected = "type_mismatch" if act.text == json.dumps(REJECTED) else None
            reason = {"error": "validation", "broken": "internal"}.get(act.kind, rejected)
            call = {"tool": act.tool, "args": {**act.arguments, "timeout": 60}, "reason": reason}
            yield {"ts": act.end - 0.1, "pid": 77, "ms": 300, "ok": reason is None, **call}


TRANSCRIPTS = ("claude", "codex", "old_codex", "gemini", "opencode")
STREAMS = ("claude_stream", "codex_stream", "gemini_stream", "opencode_stream")
FORMATS = (*TRANSCRIPTS, *STREAMS, "narya")
