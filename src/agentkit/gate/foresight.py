"""After a green gate: deciding now whether committing that very tree could reuse its receipt."""

from contextlib import suppress

from agentkit.errors import AgentkitError
from agentkit.gate.definition import resolve_gate
from agentkit.gate.fingerprints import toolchain_inputs
from agentkit.gate.scope import Scope
from agentkit.gate.shortcut import write_shortcut
from agentkit.gate.sources import tree_snapshot
from agentkit.gate.state import reusable_receipt
from agentkit.gate.summary import summarise
from agentkit.gate.trees import Tree
from agentkit.project.profiles import profile_path
from agentkit.project.project import Project, open_project, private_home_pointer
from agentkit.runs.location import FALLBACK_FOLDER, common_store

# They decide where settings and libraries are looked for.
_HOMES = ("HOME", "XDG_CONFIG_HOME")


def leave_shortcut(project: Project, tree: Tree) -> None:
    """A note for the commit hook, which does as well without one, only more slowly."""
    settings, checkout = project.settings.gate, project.checkout
    if not (settings.profile and settings.commands):
        return  # Detection looks at more than a note could list.
    with suppress(OSError, AgentkitError):
        gate = resolve_gate(project)
        stores = [
            common_store(checkout),
            *(root / FALLBACK_FOLDER for root in checkout.worktrees()),
        ]
        files = [
            project.settings_path,
            private_home_pointer(checkout),
            profile_path(settings.profile, project.home),
            # A later receipt may overrule this one, and storing any changes its folder.
            *(store / "runs" for store in stores if store),
        ]
        inputs = toolchain_inputs(project.root, gate)
        inputs = inputs._replace(
            files=[*inputs.files, *map(str, files)], variables=[*inputs.variables, *_HOMES]
        )
        # Observed before the decision, so that a change in between voids the note.
        observed = inputs.observe()
        if open_project(project.root) != project or resolve_gate(project) != gate:
            return
        as_staged = tree._replace(untracked=frozenset())
        snapshot = tree_snapshot(as_staged, Scope(project, gate.profile))
        if receipt := reusable_receipt(project, gate, snapshot):
            summary = "\n".join(summarise(receipt, reused=True))
            write_shortcut(checkout, tree.id, inputs, observed, summary)
