"""What `init` would write."""

import json
from pathlib import Path
from typing import NamedTuple

import tomlkit

from agentkit.gate.definition import resolve_gate
from agentkit.gate.detection import gate_setup
from agentkit.project.git import git
from agentkit.project.project import Project
from agentkit.rendering import render
from agentkit.resources import shipped

BEGIN, END = "<!-- agentkit:begin -->", "<!-- agentkit:end -->"
SERVER = {"command": "agentkit", "args": ["serve"]}


class Write(NamedTuple):
    path: Path
    content: str
    mode: int | None = None


def plan_install(project: Project) -> list[Write]:
    root = project.root
    gate = resolve_gate(project)
    instruction = render("instruction.md.j2", project.template_overrides, gate=gate)
    clients = project.settings.agents.clients or ("claude", "codex")
    writes = []
    if "claude" in clients:
        writes += [_with_block(root / "CLAUDE.md", instruction), _claude_server(root / ".mcp.json")]
    if "codex" in clients:
        writes.append(_with_block(root / "AGENTS.md", instruction))
        writes.append(_codex_server(root / ".codex/config.toml"))
    new_files = [
        Write(project.settings_path, render("agentkit.yaml.j2", setup=gate_setup(project)))
    ]
    for skill in sorted(shipped("skills").glob("*/SKILL.md")):
        for folder in (".claude/skills", ".agents/skills"):
            new_files.append(Write(root / folder / skill.parent.name / skill.name, _read(skill)))
    hooks = Path(git(root, "rev-parse", "--path-format=absolute", "--git-path", "hooks"))
    new_files.append(Write(hooks / "pre-commit", "#!/bin/sh\nexec agentkit hook commit\n", 0o755))
    writes += [write for write in new_files if not write.path.exists()]
    return [write for write in writes if write.content != _read(write.path)]


def _read(path: Path) -> str:
    return path.read_bytes().decode() if path.exists() else ""


def _with_block(path: Path, text: str) -> Write:
    old = _read(path)
    if BEGIN in old:
        return Write(path, old)
    gap = "\n" if old else ""
    return Write(path, f"{old}{gap}{BEGIN}\n{text}{END}\n")


def _claude_server(path: Path) -> Write:
    document = json.loads(_read(path) or "{}")
    document.setdefault("mcpServers", {}).setdefault("agda", SERVER)
    return Write(path, json.dumps(document, indent=2) + "\n")


def _codex_server(path: Path) -> Write:
    document = tomlkit.parse(_read(path))
    document.setdefault("mcp_servers", tomlkit.table(is_super_table=True)).setdefault(
        "agda", SERVER
    )
    return Write(path, tomlkit.dumps(document))
