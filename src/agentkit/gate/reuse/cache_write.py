"""After a pass: deciding now whether committing those sources could reuse its receipt."""

import json
from contextlib import suppress

from agentkit.errors import AgentkitError
from agentkit.gate.definition import resolve_gate
from agentkit.gate.reuse.cache_read import CachedReuse, cache_key, cache_path, tree_digest
from agentkit.gate.reuse.fingerprints import reuse_inputs
from agentkit.gate.reuse.inputs import Inputs, cache_digest
from agentkit.gate.reuse.lookup import decide_reuse
from agentkit.gate.summary import summarise
from agentkit.project.project import Project, open_project
from agentkit.project.trees import Tree
from agentkit.runs.access import write_stored
from agentkit.runs.history import stored_receipts
from agentkit.runs.store import Store
from agentkit.sources.roles import PathRoles
from agentkit.sources.snapshot import tree_snapshot
from agentkit.sources.untracked import last_reads
from agentkit.toolchain.detect import gate_profile


def write_reuse_cache(project: Project, tree: Tree) -> None:
    """A failure is ignored: without the cache, the commit hook is only slower."""
    settings = project.settings.gate
    with suppress(OSError, AgentkitError):
        if not (settings.profile and (settings.commands or gate_profile(project).commands)):
            return  # The gate is detected, from more files than the cache could list.
        if cached := _decide(project, tree):
            text = json.dumps(cached._asdict())
            write_stored(cache_path(project.checkout), text.encode())


def _decide(project: Project, tree: Tree) -> CachedReuse | None:
    gate = resolve_gate(project, for_commit=True)
    inputs = reuse_inputs(project, gate)
    # Taken before the decision, so that a change in between voids the cache.
    before = cache_digest(inputs)
    if open_project(project.root) != project or resolve_gate(project, for_commit=True) != gate:
        return None
    roles = PathRoles(project, gate.profile)
    # Neither the gate's own outputs nor the files that it left unread are staged with the rest.
    reads = last_reads(project.checkout)
    staged = {
        path: entry
        for path, entry in tree.entries.items()
        if not (path in tree.untracked and (path in roles.outputs or not reads.get(path, True)))
    }
    tree = tree._replace(entries=staged)
    snapshot = tree_snapshot(tree, roles)
    receipt, dependencies, _ = decide_reuse(project, gate, snapshot)
    if not (receipt and dependencies):
        return None
    # Under other variables, other receipts on these sources would count.
    rivals = stored_receipts(Store(project.checkout), snapshot.sources)
    steering = Inputs("variables", sorted({name for each in rivals for name in each.variables}))
    everything = [*inputs, *dependencies.inputs(project.root), steering]
    inputs_digest = cache_digest(everything)
    if cache_digest(inputs) != before or dependencies.first_change(project.root):
        return None
    return CachedReuse(
        key=cache_key(project.checkout),
        rules=roles.rules,
        tree_digest=tree_digest(tree, roles.rules),
        inputs=everything,
        inputs_digest=inputs_digest,
        summary="\n".join(summarise(receipt, reused=True)),
    )
