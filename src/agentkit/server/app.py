"""The server's tools, on the official MCP SDK."""

import json
import shlex
import subprocess
import time
from pathlib import Path
from typing import Any

import msgspec
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from agentkit import __version__
from agentkit.checkers.agda import parse_diagnostics
from agentkit.gate.definition import resolve_gate
from agentkit.gate.detection import gate_setup
from agentkit.gate.running import run_gate
from agentkit.project.git import clean_environment
from agentkit.project.project import open_project


def check_file(filePath: str) -> str:
    """Type-check one file with a fresh batch Agda. The verdict is Agda's exit code."""
    project = open_project()
    path = project.root / Path(filePath)
    if not path.is_file():
        raise ToolError(f"there is no file {path}. Give a path relative to {project.root}.")
    agda = project.settings.server.agda
    command = [*shlex.split(gate_setup(project).launcher or ""), agda, str(path)]
    began = time.monotonic()
    done = subprocess.run(
        command,
        cwd=project.root,
        env=clean_environment(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    diagnostics = list(parse_diagnostics(done.stdout.decode(errors="replace").splitlines()))
    return _answer(
        success=done.returncode == 0,
        verdict={"exitCode": done.returncode, "equivalentTo": shlex.join(command)},
        diagnostics=diagnostics,
        elapsedMs=round((time.monotonic() - began) * 1000),
        project={"root": str(project.root)},
    )


def check_project() -> str:
    """Run the whole-library gate, and return its verdict with its receipt's ID."""
    project = open_project()
    receipt = run_gate(project, resolve_gate(project))
    return _answer(
        success=receipt.verdict == "green",
        verdict={"exitCode": receipt.exit_code, "equivalentTo": receipt.command},
        diagnostics=receipt.diagnostics,
        receipt=receipt.id,
        project={"root": str(project.root)},
    )


def serve() -> None:
    server = MCPServer("agda", version=__version__, log_level="WARNING")
    for tool in (check_file, check_project):
        server.add_tool(tool, structured_output=False)
    server.run()


def _answer(**fields: Any) -> str:
    return json.dumps(msgspec.to_builtins(fields), ensure_ascii=False)
