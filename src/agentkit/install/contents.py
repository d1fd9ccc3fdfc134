"""Everything that an install puts in one worktree."""

import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from agentkit.errors import AgentkitError
from agentkit.files import read_text
from agentkit.install.clients import CLIENTS
from agentkit.install.draft import Blob, new_mode
from agentkit.install.gate_program import missing_gate_program, shown_gate
from agentkit.install.git_hooks import PRE_COMMIT_CONFIG, hook_wants
from agentkit.install.instruction import TEMPLATE, render_instruction, with_additions
from agentkit.install.layers import ADDITION_FILE, Layer, layer_paths
from agentkit.install.notes import Note
from agentkit.install.pieces import AnyPiece, MarkdownBlock, WholeFile
from agentkit.install.reconciling import Want
from agentkit.install.servers import plan_servers
from agentkit.install.skill_choice import layered_skills, overlaps, refuse_unknown, suitable
from agentkit.install.skill_copies import skill_wants
from agentkit.install.workflow import WORKFLOW_TEMPLATE, render_workflow
from agentkit.install.worktree import Worktree
from agentkit.project.project import Project
from agentkit.project.settings.agents import HookKind
from agentkit.skills.catalogue import SKILL_FILE, skills_for
from agentkit.toolchain.detect import gate_setup

WORKFLOW_FILE = ".github/workflows/agentkit.yml"


def commit_hook_kind(project: Project, private: bool) -> HookKind:
    uses_pre_commit = not private and (project.root / PRE_COMMIT_CONFIG).exists()
    return project.settings.agents.commit_hook or ("pre-commit" if uses_pre_commit else "git")


class Contents:
    def __init__(self, project: Project, ci: bool, here: Worktree, layers: Sequence[Layer]) -> None:
        self.project = project
        self.setup = gate_setup(project)
        self.hook = commit_hook_kind(project, here.private)
        self.ci = ci or here.owns(WORKFLOW_FILE, WholeFile())
        self.layers = layers
        # The highest first. A private install's `templates` setting may name a layer's folder.
        folders = dict.fromkeys((*layer_paths(layers, "templates"), *project.template_overrides))
        self.overrides = tuple(reversed(folders))
        layered = layered_skills(project, layers)
        refuse_unknown(project, self.setup.profile, list(layered))
        self.held = {name for name, folder in layered.items() if folder is None}
        offered = skills_for(self.setup.profile.checker, [*filter(None, layered.values())])
        had = {path.parent.name for path in here.ownership.files if path.name == SKILL_FILE}
        chosen = suitable(project, self.setup.profile, offered, had)
        self.skills = [skill for skill in chosen if skill.name not in self.held]
        new = [skill for skill in self.skills if skill.name not in had]
        here.notes.extend(overlaps(project.root, new, self.skills))
        if here.private and (ci or self.hook == "pre-commit"):
            option, file = (
                ("--ci", WORKFLOW_FILE) if ci else ("--hook pre-commit", PRE_COMMIT_CONFIG)
            )
            raise AgentkitError(
                f"{option} needs {file} in the repository, where a private install writes nothing",
                "Leave it out, or install for everyone: without --private, or with --share.",
            )

    def for_agents(self, worktree: Worktree) -> Iterator[Want]:
        agents = self.project.settings.agents
        clients = [CLIENTS[name] for name in dict.fromkeys(agents.clients)]
        servers = plan_servers(worktree, clients, self.setup.profile.checker, agents.server)
        text = self._instruction(worktree, servers.name)
        for client in clients:
            for want in client.instruction(worktree, text):
                personal = bool(self.layers) and isinstance(want.piece, MarkdownBlock)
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
                remedy += ". If this repository is to hold only reports, add --record."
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
            yield self.workflow(worktree)

    def keeps(self, path: Path, piece: AnyPiece) -> bool:
        """Whether it came from a source that cannot be read here, and so stays as it is."""
        if isinstance(piece, MarkdownBlock) or path == self.project.root / WORKFLOW_FILE:
            return piece.personal and not all(layer.folder for layer in self.layers)
        return piece.personal and any(folder.name in self.held for folder in path.parents)

    def _instruction(self, worktree: Worktree, server: str | None) -> str:
        text = render_instruction(self.project, self.setup, self.skills, server, self.overrides)
        own = next((each / TEMPLATE for each in self.overrides if (each / TEMPLATE).exists()), None)
        if own and "agentkit gate" not in text:
            message = "replaces the whole instruction, and with it the gate and report rules"
            remedy = f"To add to it, extend the template, or write {ADDITION_FILE} in a source."
            worktree.notes.append(Note("advice", own, message, remedy))
        additions = map(read_text, layer_paths(self.layers, ADDITION_FILE))
        return with_additions(text, [self.setup.profile.instruction, *additions])

    def workflow(self, worktree: Worktree) -> Want:
        setup = self.setup
        # The same on every machine, including one that lacks the profile's launcher.
        if not (setup.launcher or self.project.settings.gate.commands):
            setup = dataclasses.replace(setup, launcher=setup.profile.launcher)
        if not (self.project.settings.agents.ci_source or worktree.exists(WORKFLOW_FILE)):
            message = "the workflow needs the Actions variable AGENTKIT_SOURCE to find agentkit"
            remedy = "Set it, or write the place into the file: --ci-source git+URL@COMMIT"
            worktree.notes.append(Note("advice", None, message, remedy))
        text = render_workflow(self.project, setup, self.overrides)
        personal = any(layer_paths(self.layers, f"templates/{WORKFLOW_TEMPLATE}"))
        return worktree.want(
            WORKFLOW_FILE, WholeFile(personal=personal), Blob(text.encode(), new_mode())
        )
