"""The GitHub Actions workflow that `init --ci` writes."""

import json
import re
import shlex
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlsplit

from agentkit.checkers.registry import has_driver
from agentkit.project.git import ask_git
from agentkit.project.project import Project
from agentkit.rendering import render
from agentkit.toolchain.detect import GateSetup

WORKFLOW_TEMPLATE = "workflow.yml.j2"


def render_workflow(project: Project, setup: GateSetup, overrides: Sequence[Path] = ()) -> str:
    commands = [setup.launcher or "", *setup.commands.values()]
    uses_nix = any(re.match(r"\s*nix\b", command) for command in commands)
    return render(
        WORKFLOW_TEMPLATE,
        overrides or project.template_overrides,
        is_record=project.settings.reports.shared,
        gates=[shlex.join(["agentkit", "gate", name]) for name in setup.commands],
        toolchain="nix" if uses_nix else setup.profile.checker,
        has_review=has_driver(setup.profile.checker),
        binary_caches=setup.profile.binary_caches,
        caches=setup.profile.caches,
        **agentkit_values(project),
    )


def agentkit_values(project: Project) -> dict[str, object]:
    """What every generated workflow needs: where agentkit comes from, and when to run."""
    # The usual names too, so that a clone that cannot tell writes the same file.
    branches = list(dict.fromkeys(("main", "master", *_default_branch(project.root))))
    return {"agentkit_source": project.settings.agents.ci_source, "branches": branches}


def own_source() -> str | None:
    """Where pip finds this very agentkit, if it was installed from a hosted repository."""
    try:
        origin = json.loads(
            metadata.distribution("proof-agentkit").read_text("direct_url.json") or "{}"
        )
    except metadata.PackageNotFoundError:
        return None
    url, commit = origin.get("url", ""), origin.get("vcs_info", {}).get("commit_id")
    if "dir_info" in origin:
        clone = Path(unquote(urlsplit(url).path))
        url = ask_git(clone, "config", "remote.origin.url") or ""
        commit = ask_git(clone, "merge-base", "HEAD", "@{upstream}")
    # A runner has neither the user's key nor their token.
    hosted = re.fullmatch(r"(?:(?:https|ssh)://(?:[^@/]+@)?|git@)([\w.-]+)[:/](\D.*)", url)
    return f"git+https://{hosted[1]}/{hosted[2]}@{commit}" if hosted and commit else None


def _default_branch(root: Path) -> list[str]:
    if named := ask_git(root, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"):
        return [named.removeprefix("refs/remotes/origin/")]
    branches = (ask_git(root, "branch", "--format=%(refname:short)") or "").splitlines()
    return [] if {"main", "master"} & set(branches) else branches
