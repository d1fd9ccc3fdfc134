"""After a green gate: deciding now whether committing those sources could reuse its receipt."""

import glob
from contextlib import suppress
from pathlib import Path

from agentkit.errors import AgentkitError
from agentkit.gate.definition import Gate, resolve_gate
from agentkit.gate.reuse.cache_read import Inputs, write_shortcut
from agentkit.gate.reuse.fingerprints import toolchain_inputs
from agentkit.gate.reuse.lookup import reusable_receipt
from agentkit.gate.summary import summarise
from agentkit.project.profiles import profile_path
from agentkit.project.project import Project, open_project, private_home_pointer
from agentkit.project.trees import Tree
from agentkit.runs.location import FALLBACK_FOLDER, common_store
from agentkit.sources.roles import Scope
from agentkit.sources.snapshot import tree_snapshot

# They decide where settings and libraries are looked for.
_HOMES = ("HOME", "XDG_CONFIG_HOME")


def leave_shortcut(project: Project, tree: Tree) -> None:
    """A note for the commit hook, which does as well without one, only more slowly."""
    settings = project.settings.gate
    if not (settings.profile and settings.commands):
        return  # Detection looks at more than a note could list.
    with suppress(OSError, AgentkitError):
        gate = resolve_gate(project)
        inputs = _inputs_of_reuse(project, gate, settings.profile)
        # Observed before the decision, so that a change in between voids the note.
        observed = inputs.observe()
        if open_project(project.root) != project or resolve_gate(project) != gate:
            return
        scope = Scope(project, gate.profile)
        # The gate's own untracked outputs are not staged with the rest.
        staged = {
            path: entry
            for path, entry in tree.entries.items()
            if not (path in tree.untracked and path in scope.outputs)
        }
        tree = tree._replace(entries=staged)
        if receipt := reusable_receipt(project, gate, tree_snapshot(tree, scope)):
            summary = "\n".join(summarise(receipt, reused=True))
            write_shortcut(project.checkout, tree, scope.rules, inputs, observed, summary)


def _inputs_of_reuse(project: Project, gate: Gate, profile: str) -> Inputs:
    checkout = project.checkout
    stores = [common_store(checkout), *(root / FALLBACK_FOLDER for root in checkout.worktrees())]
    files = [
        project.settings_path,
        private_home_pointer(checkout),
        profile_path(profile, project.home),
        # A later receipt may overrule this one, and storing any changes its folder.
        *(store / "runs" for store in stores if store),
        # A new worktree may bring a store of its own.
        f"{checkout.common_dir}/worktrees",
    ]
    toolchain = toolchain_inputs(project.root, gate)
    # What is inert depends on where this leads, if it is a link.
    reports = project.home / Path(project.settings.reports.folder).expanduser()
    return Inputs(
        files=[*toolchain.files, *map(str, files)],
        programs=toolchain.programs,
        variables=[*toolchain.variables, *_HOMES],
        globs=[*toolchain.globs, glob.escape(str(reports))],
    )
