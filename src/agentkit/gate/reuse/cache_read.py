"""The reuse cache: one decision to reuse a receipt, with everything that it depended on.

Loading the settings, the profile and the receipts is most of a reused commit's time. While the
staged sources and the listed inputs are as they were, the answer is the same. Any difference or
doubt leaves the question to `gate.reuse.lookup`. This module imports nothing that is slow to load.
"""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from agentkit import __version__
from agentkit.errors import AgentkitError
from agentkit.gate.reuse.inputs import Inputs, cache_digest, digest_of
from agentkit.project.checkout import SETTINGS_FILE, Checkout
from agentkit.project.trees import Tree, committing_index, index_tree
from agentkit.sources.digest import SourceFilter, SourceRules, sources_digest

CACHE_VERSION = 4


class CachedReuse(NamedTuple):
    key: str
    """From `cache_key`."""
    rules: SourceRules
    tree_digest: str
    inputs: Sequence[Inputs]
    inputs_digest: str
    summary: str


def read_reuse_cache(checkout: Checkout) -> str | None:
    """What to print for the reused receipt, if the cached decision still holds."""
    if checkout.common_dir is None:
        return None
    try:
        cached = CachedReuse(**json.loads(cache_path(checkout).read_bytes()))
        holds = (
            cached.key == cache_key(checkout)
            and cached.inputs_digest == cache_digest(Inputs(*each) for each in cached.inputs)
            and cached.tree_digest
            == tree_digest(
                index_tree(checkout, committing_index(checkout)), SourceRules(*cached.rules)
            )
        )
        return str(cached.summary) if holds else None
    except (OSError, ValueError, LookupError, TypeError, AgentkitError):
        return None


def tree_digest(tree: Tree, rules: SourceRules) -> str:
    # The staged settings decide how a commit is judged, even where they call themselves inert.
    settings = tree.entries.get(SETTINGS_FILE)
    return digest_of([sources_digest(SourceFilter(rules).sources_in(tree)), settings])


def cache_key(checkout: Checkout) -> str:
    return f"{CACHE_VERSION} {__version__} {checkout.root}"


def cache_path(checkout: Checkout) -> Path:
    name = f"{crc32(os.fsencode(checkout.root)):08x}.json"
    return Path(f"{checkout.common_dir}/agentkit/shortcuts", name)
