"""After a green gate: deciding now whether committing those sources could reuse its receipt."""

import json
from contextlib import suppress

from agentkit.errors import AgentkitError
from agentkit.files import write_atomically
from agentkit.gate.definition import resolve_gate
from agentkit.gate.reuse.cache_read import CachedReuse, cache_key, cache_path, tree_digest
from agentkit.gate.reuse.fingerprints import reuse_inputs
from agentkit.gate.reuse.inputs import cache_digest
from agentkit.gate.reuse.lookup import reusable_receipt
from agentkit.gate.summary import summarise
from agentkit.project.project import Project, open_project
from agentkit.project.trees import Tree
from agentkit.sources.roles import PathRoles
from agentkit.sources.snapshot import tree_snapshot


def write_reuse_cache(project: Project, tree: Tree) -> None:
    """A failure is ignored: without the cache, the commit hook is only slower."""
    settings = project.settings.gate
    if not (settings.profile and settings.commands):
        return  # The gate is detected, from more files than the cache could list.
    with suppress(OSError, AgentkitError):
        if cached := _decide(project, tree):
            text = json.dumps(cached._asdict())
            write_atomically(cache_path(project.checkout), text.encode(), mode=0o600)


def _decide(project: Project, tree: Tree) -> CachedReuse | None:
    gate = resolve_gate(project)
    inputs = reuse_inputs(project, gate)
    # Taken before the decision, so that a change in between voids the cache.
    inputs_digest = cache_digest(inputs)
    if open_project(project.root) != project or resolve_gate(project) != gate:
        return None
    roles = PathRoles(project, gate.profile)
    # The gate's own untracked outputs are not staged with the rest.
    staged = {
        path: entry
        for path, entry in tree.entries.items()
        if not (path in tree.untracked and path in roles.outputs)
    }
    tree = tree._replace(entries=staged)
    if not (receipt := reusable_receipt(project, gate, tree_snapshot(tree, roles))):
        return None
    return CachedReuse(
        key=cache_key(project.checkout),
        rules=roles.rules,
        tree_digest=tree_digest(tree, roles.rules),
        inputs=inputs,
        inputs_digest=inputs_digest,
        summary="\n".join(summarise(receipt, reused=True)),
    )
