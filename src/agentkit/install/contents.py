"""Everything that an install puts in one worktree."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from agentkit.errors import AgentkitError
from agentkit.install.choices import with_values
from agentkit.install.clients import CLIENTS
from agentkit.install.draft import Blob, new_mode
from agentkit.install.gate_program import missing_gate_program, shown_gate
from agentkit.install.git_hooks import PRE_COMMIT_CONFIG, hook_wants
from agentkit.install.instruction import render_instruction
from agentkit.install.notes import Note
from agentkit.install.pieces import MarkdownBlock, WholeFile
from agentkit.install.reconciling import Want
from agentkit.install.servers import plan_servers
from agentkit.install.skill_copies import skill_wants
from agentkit.install.workflow import WORKFLOW_TEMPLATE, render_workflow
from agentkit.install.worktree import Worktree
from agentkit.project.project import Project
from agentkit.project.settings.agents import HookKind
from agentkit.skills.catalogue import skills_for
from agentkit.toolchain.detect import gate_setup

WORKFLOW_FILE = ".github/workflows/agentkit.yml"


def commit_hook_kind(project: Project, private: bool) -> HookKind:
    uses_pre_commit = not private and (project.root / PRE_COMMIT_CONFIG).exists()
    return project.settings.agents.commit_hook or ("pre-commit" if uses_pre_commit else "git")


class Contents:
    def __init__(self, project: Project, ci: bool, here: Worktree) -> None:
        self.project = project
        self.setup = gate_setup(project)
        self.hook = commit_hook_kind(project, here.private)
        self.ci = ci or here.owns(WORKFLOW_FILE, WholeFile())
        self.overrides = (*_folder(here.source, "templates"), *project.template_overrides)
        self.skills = [
            skill
            for skill in skills_for(self.setup.profile.checker, _folder(here.source, "skills"))
            if skill.name not in project.settings.agents.skip_skills
        ]
        if here.private and (ci or self.hook == "pre-commit"):
            option, file = (
                ("--ci", WORKFLOW_FILE) if ci else ("--hook pre-commit", PRE_COMMIT_CONFIG)
            )
            raise AgentkitError(
                f"{option} needs {file} in the repository, where a private install writes nothing",
                "Leave it out, or install for everyone: without --private.",
            )

    def for_agents(self, worktree: Worktree) -> Iterator[Want]:
        agents = self.project.settings.agents
        clients = [CLIENTS[name] for name in dict.fromkeys(agents.clients)]
        servers = plan_servers(worktree, clients, self.setup.profile.checker, agents.server)
        text = render_instruction(
            self.project, self.setup, self.skills, servers.name, self.overrides
        )
        for client in clients:
            for want in client.instruction(worktree, text):
                personal = worktree.source is not None and isinstance(want.piece, MarkdownBlock)
                yield want._replace(piece=replace(want.piece, personal=personal))
        yield from servers.wants
        for client in clients:
            worktree.notes.extend(client.obstacles(worktree))
            yield from client.agent_hooks(worktree)
        for place in dict.fromkeys(client.skills_folder for client in clients):
            yield from skill_wants(worktree, place, self.skills)

    def for_git(self, worktree: Worktree, follow_worktrees: bool = False) -> Iterator[Want]:
        common_dir, hook = self.project.checkout.common_dir, self.hook
        if not self.setup.commands:
            hook = "none"
            message = "no gate was found, so nothing checks a commit"
            remedy = "Name the acceptance command: agentkit init --gate 'make check'"
            if self.ci:
                raise AgentkitError("--ci needs a gate, and none was found", remedy)
            worktree.notes.append(Note("skipped", None, message, remedy))
        elif common_dir and hook != "none" and (program := missing_gate_program(self.setup)):
            message = f"`{program}` is not on PATH, so {shown_gate(self.setup)} blocks every commit"
            remedy = "Install it, name another gate with --gate, or do without: --hook none."
            worktree.notes.append(Note("advice", None, message, remedy))
        if common_dir:
            yield from hook_wants(worktree, common_dir, hook, follow_worktrees)
        elif hook != "none":
            message = "this is no git repository, so there is no commit hook"
            worktree.notes.append(
                Note("skipped", None, message, "Run `git init`, then `agentkit init`.")
            )
        if self.ci:
            yield self._workflow(worktree)

    def _workflow(self, worktree: Worktree) -> Want:
        project, setup = self.project, self.setup
        folders = _folder(worktree.source, "templates")
        own = [folder for folder in folders if (folder / WORKFLOW_TEMPLATE).exists()]
        if own:
            project = with_values(project, {("templates",): str(own[0])})
        # The same on every machine, including one that lacks the profile's launcher.
        if not (setup.launcher or self.project.settings.gate.commands):
            setup = dataclasses.replace(setup, launcher=setup.profile.launcher)
        content = Blob(render_workflow(project, setup).encode(), new_mode())
        return worktree.want(WORKFLOW_FILE, WholeFile(personal=bool(own)), content)


def _folder(source: Path | None, name: str) -> list[Path]:
    return [source / name] if source and (source / name).is_dir() else []
