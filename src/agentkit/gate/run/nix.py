"""Nix builds a copy of the sources, so the checker's messages name that copy."""

import re
from collections.abc import Collection

from msgspec import structs

from agentkit.checkers.diagnostics import Diagnostic

# The build folder, in the sandbox and out of it, with the folder that the sources were unpacked
# to; or the sources in the store.
_COPY = re.compile(
    r"(?:(?:/build|.*/nix-build-[^/]+|.*/nix/builds/[^/]+(?:/build)?)/|.*/[0-9a-z]{32}-source/)"
)


def out_of_nix(diagnostic: Diagnostic, sources: Collection[str]) -> Diagnostic:
    """The same, with the project's own path in place of the copy's."""
    path = diagnostic.file or ""
    if not (copy := _COPY.match(path)):
        return diagnostic
    inner = path[copy.end() :]
    # The copy may be unpacked in a folder of its own, and may be of one folder of the project.
    for name in filter(None, (inner, inner.partition("/")[2])):
        deeper = (each for each in sources if each.endswith(f"/{name}"))
        found = [name] if name in sources else list(deeper)
        if len(found) == 1:
            copied, own = path.removesuffix(name), found[0].removesuffix(name)
            message = diagnostic.message.replace(copied, own)
            return structs.replace(diagnostic, file=found[0], message=message)
    return diagnostic
