"""The scripted stand-in for an agent. Its steps are fixed; its calls and their answers are real."""

import json
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import Implementation, TextContent

from agentkit import __version__
from agentkit.demo.workshop import Workshop
from agentkit.errors import AgentkitError
from agentkit.terminal import say


def connect(workshop: Workshop) -> Client:
    """A client of the server that `init` registered, started as an agent client would start it."""
    registration = json.loads((workshop.root / ".mcp.json").read_text(encoding="utf-8"))
    entry = registration["mcpServers"]["agda"]
    server = StdioServerParameters(
        command=entry["command"], args=entry["args"], cwd=workshop.root, env=workshop.environment
    )
    return Client(server, client_info=Implementation(name="agentkit-demo", version=__version__))


async def check(client: Client, tool: str, passes: bool, **arguments: Any) -> None:
    """Call a tool that gives a verdict. The other verdict ends the demo."""
    content = (await client.call_tool(tool, arguments)).content[0]
    text = content.text if isinstance(content, TextContent) else ""
    answer = json.loads(text) if text.startswith("{") else {}
    if answer.get("success") is not passes:
        raise AgentkitError(
            f"`{tool}` did not answer as the demo expects: {text}",
            "Check that the `agda` on PATH works, and is version 2.6.2 or later.",
        )
    verdict = f"success: {json.dumps(passes)}, exit {answer['verdict']['exitCode']}"
    say(f"   > {' '.join([tool, *arguments.values()])}\n     {verdict}")
