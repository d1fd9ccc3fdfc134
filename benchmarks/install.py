"""`agentkit init` beside rulesync and apm, each installing the same things for Claude Code.

The things are the instruction, the skills, the MCP server and the two agent hooks, in a clone of
agda-algebras. Only agentkit also finds the gate and installs the git hooks.
"""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness import (
    Result,
    agda_algebras,
    duration,
    isolated_environment,
    npm_peer,
    python_peer,
    seconds_of,
    side_by_side,
)

ROUNDS = 9
TARGET = 2


class Payload(NamedTuple):
    instruction: str
    skills: list[Path]
    hooks: dict[str, Any]


def run(scratch: Path) -> Iterator[Result]:
    env = isolated_environment(scratch)
    peers = [npm_peer("rulesync@17.0.0", "node@22"), python_peer("apm-cli==0.35.0")]
    env["PATH"] = os.pathsep.join([env["PATH"].split(os.pathsep)[0], *map(str, peers), env["PATH"]])
    env["APM_E2E_TESTS"] = "1"  # Spares apm its search for a newer release.

    def call(folder: Path, *command: str | Path) -> None:
        subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)

    def timing(name: str, prepare: Callable[[Path], None], command: str) -> Callable[[], float]:
        clone = scratch / name
        call(scratch, "git", "clone", "--quiet", agda_algebras(), clone)
        prepare(clone)
        call(clone, "git", "add", "--all")
        call(clone, "git", "commit", "--quiet", "--allow-empty", "--message", "Prepare")

        def once() -> float:
            call(clone, "git", "checkout", "--quiet", ".")
            call(clone, "git", "clean", "--quiet", "-fdx")
            for made in ("hooks", "agentkit"):
                shutil.rmtree(clone / ".git" / made, ignore_errors=True)
            seconds = seconds_of(lambda: call(clone, *command.split()))
            _check_installed(clone)
            return seconds

        once()
        return once

    ours = timing("agentkit", lambda _: None, "agentkit init --yes --agent claude")
    payload = _installed_by_agentkit(scratch / "agentkit")
    rulesync = timing(
        "rulesync",
        lambda clone: _for_rulesync(clone, payload),
        "rulesync generate --targets claudecode --features rules,mcp,skills,hooks",
    )
    apm = timing("apm", lambda clone: _for_apm(clone, payload), "apm install --target claude")
    mine, *theirs = side_by_side(ours, rulesync, apm, rounds=ROUNDS)
    for peer, seconds in zip(("rulesync 17.0.0", "apm 0.35.0"), theirs, strict=True):
        yield Result(
            f"Install for Claude Code, with {len(payload.skills)} skills",
            duration(mine),
            f"{peer}: {duration(seconds)}",
            f"{seconds / mine:.1f} times as fast",
            f"{TARGET} times as fast",
            seconds / mine >= TARGET,
        )


def _check_installed(clone: Path) -> None:
    """A peer that skipped a part would be timed on less work."""
    rules = [clone / "CLAUDE.md", *clone.glob(".claude/rules/*.md")]
    assert any("agentkit gate" in path.read_text(encoding="utf-8") for path in rules), clone
    assert (clone / ".claude/skills/running-the-gate/SKILL.md").exists(), clone
    assert "agda" in json.loads((clone / ".mcp.json").read_bytes())["mcpServers"], clone
    assert b"agentkit hook stop" in (clone / ".claude/settings.json").read_bytes(), clone


def _installed_by_agentkit(clone: Path) -> Payload:
    owned = json.loads((clone / "agentkit.lock").read_bytes())["files"]
    skills = [(clone / name).parent for name in owned if name.endswith("/SKILL.md")]
    text = (clone / "CLAUDE.md").read_text(encoding="utf-8")
    hooks = json.loads((clone / ".claude/settings.json").read_bytes())["hooks"]
    return Payload(
        re.split("<!-- agentkit:.*\n", text)[1],
        skills,
        {event: groups[-1:] for event, groups in hooks.items()},
    )


def _for_rulesync(clone: Path, payload: Payload) -> None:
    hooks = {
        event[0].lower() + event[1:]: [{"command": groups[0]["hooks"][0]["command"]}]
        for event, groups in payload.hooks.items()
    }
    server = {"agda": {"command": "agentkit", "args": ["serve"]}}
    files = {
        "rules/agentkit.md": f'---\nroot: true\ntargets: ["*"]\n---\n{payload.instruction}',
        "mcp.json": json.dumps({"mcpServers": server}),
        "hooks.json": json.dumps({"version": 1, "hooks": hooks}),
    }
    _write_sources(clone / ".rulesync", files, payload)


def _for_apm(clone: Path, payload: Payload) -> None:
    server = {"name": "agda", "registry": False, "transport": "stdio"}
    server |= {"command": "agentkit", "args": ["serve"]}
    manifest = {"name": "bench", "version": "1.0.0", "dependencies": {"mcp": [server]}}
    header = '---\ndescription: agentkit\napplyTo: "**"\n---\n'
    files = {
        "../apm.yml": json.dumps(manifest),
        "instructions/agentkit.instructions.md": header + payload.instruction,
        "hooks/agentkit.json": json.dumps({"hooks": payload.hooks}),
    }
    _write_sources(clone / ".apm", files, payload)


def _write_sources(folder: Path, files: dict[str, str], payload: Payload) -> None:
    for skill in payload.skills:
        shutil.copytree(skill, folder / "skills" / skill.name)
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
