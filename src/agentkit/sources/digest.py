"""Which files of a tree are sources, and their digest. Light enough for the commit hook."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from agentkit.project.clients import agent_folders
from agentkit.project.trees import Tree, TreeEntry, joined
from agentkit.sources.globs import Globs

# A skill may hold example proofs, which no build reads.
_AGENT_FOLDERS = tuple(f"{folder}/" for folder in agent_folders())


class SourceRules(NamedTuple):
    """Plain data, so that the reuse cache can hold them."""

    inert: Sequence[str]
    sources: Sequence[str]
    outputs: Sequence[str]
    proof_suffixes: Sequence[str]
    never_inert: Sequence[str]
    """Name endings of the files that some checker reads."""


class SourceFilter:
    def __init__(self, rules: SourceRules) -> None:
        self.rules = rules
        self.outputs = Globs(rules.outputs)
        self._inert = Globs(rules.inert)
        self._sources = Globs(rules.sources)
        self._proof_suffixes = tuple(rules.proof_suffixes)
        self._never_inert = tuple(rules.never_inert)

    def is_inert(self, path: str) -> bool:
        if path.endswith(self._never_inert) and not path.startswith(_AGENT_FOLDERS):
            return False
        return path in self._inert and path not in self._sources

    def is_proof(self, path: str) -> bool:
        return path.endswith(self._proof_suffixes)

    def sources_in(self, tree: Tree) -> dict[str, TreeEntry]:
        linked = self._behind_links(tree)
        return {
            path: entry
            for path, entry in tree.entries.items()
            if (not self.is_inert(path) or f"{path}/".startswith(linked))
            and not (path in tree.untracked and path in self.outputs)
        }

    def _behind_links(self, tree: Tree) -> tuple[str, ...]:
        """A proof file may be a link to `README.md`, which is then a source."""
        targets: set[str] = set()
        for path in (link for link in tree.links if not self.is_inert(link)):
            while path in tree.links and (path := tree.links[path]) not in targets:
                targets.add(path)
        return tuple(f"{target}/" for target in targets)


def sources_digest(files: dict[str, TreeEntry]) -> str:
    lines = (f"{mode} {object_id}\t{path}" for path, (mode, object_id) in sorted(files.items()))
    return hashlib.sha256(joined(lines)).hexdigest()
