"""Whether the hooks that git would run reach the gate."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from agentkit.install.contents import commit_hook_kind
from agentkit.install.doctor.check import Check
from agentkit.install.draft import Blob, read_node, real_path
from agentkit.install.git_hooks import (
    GATE_HOOKS,
    PRE_COMMIT_CONFIG,
    PROBE_EXIT,
    PROBE_VARIABLE,
    hooks_folder,
    is_framework_hook,
    lists_gate,
)
from agentkit.install.husky import is_husky_stubs
from agentkit.install.pieces.base import Document
from agentkit.project.git import clean_environment
from agentkit.project.project import Project

PROBE_SECONDS = 60


def check_commit_hook(project: Project, private: bool) -> Iterator[Check]:
    kind, common_dir = commit_hook_kind(project, private), project.checkout.common_dir
    if kind == "none":
        yield Check("hook", "ok", "commits are not gated, as `agents.commit_hook` says")
    elif common_dir and not (folder := hooks_folder(project.root, common_dir)).obstacle:
        listed = lists_gate(Document(real_path(project.root / PRE_COMMIT_CONFIG)))
        if kind == "pre-commit" and not listed:
            message = f"{PRE_COMMIT_CONFIG} has no `agentkit-gate` hook"
            yield Check(
                "hook", "problem", message, "Delete its agentkit block; run `agentkit init`."
            )
        for name in GATE_HOOKS:
            yield _try_hook(project.root, folder.path / name, listed)


def _try_hook(root: Path, path: Path, listed: bool) -> Check:
    name = path.relative_to(root) if path.is_relative_to(root) else path
    node = read_node(real_path(path))
    if not isinstance(node, Blob):
        remedy = "Run `npx husky`." if is_husky_stubs(path.parent) else "Run `agentkit init`."
        return Check("hook", "problem", f"git would run {name}, which is missing", remedy)
    if not os.access(path, os.X_OK):
        return Check(
            "hook", "problem", f"git skips {name}: it is not executable", f"chmod +x {name}"
        )
    if is_husky_stubs(path.parent):
        script = read_node(real_path(path.parent.parent / path.name))
        node = script if isinstance(script, Blob) else node
    # A hook without our block would really run, so it is only read.
    if PROBE_VARIABLE.encode() in node.data:
        return _probe(root, path, name)
    if listed and is_framework_hook(node) and shutil.which("agentkit"):
        return Check("hook", "ok", f"{name} is pre-commit's, whose configuration lists the gate")
    remedy = "Run `agentkit init`, or call `agentkit hook commit` from it."
    if b"agentkit hook commit" in node.data:
        return Check("hook", "unknown", f"{name} mentions the gate, but is yours and was not run")
    return Check("hook", "problem", f"git would run {name}, which does not run the gate", remedy)


def _probe(root: Path, path: Path, name: Path) -> Check:
    remedy = "Put agentkit on PATH; or delete the hook's agentkit block and run `agentkit init`."
    try:
        done = subprocess.run(
            [path],
            cwd=root,
            env={**clean_environment(), PROBE_VARIABLE: "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=PROBE_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return Check("hook", "problem", f"{name} does not run: {error}", remedy)
    if done.returncode == PROBE_EXIT:
        reached = done.stdout.strip().partition("\n")[0]
        return Check("hook", "ok", f"{name} runs, and reaches {reached}")
    said = done.stderr.strip().rpartition("\n")[2]
    message = f"{name} exits {done.returncode} before it reaches the gate. {said}".strip()
    return Check("hook", "problem", message, remedy)
