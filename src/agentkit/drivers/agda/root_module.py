"""A module that only imports others, so that one run of Agda reads them all."""

import re
from collections.abc import Iterable

# A module that imports one with such an option must have it too.
_INFECTIVE = re.compile(
    r"--(?:cohesion|cubical|erased-cubical|erased-matches|erasure|flat-split|guarded|guardedness"
    r"|polarity|prop|rewriting|sized-types|two-level)(?:=\S+)?"
)


def root_module(name: str, imports: Iterable[str], options: Iterable[str]) -> str:
    """Its text. `options` are all that the imported modules have."""
    flags = sorted(set(filter(_INFECTIVE.fullmatch, options)))
    if "--cubical" in flags:
        flags = [each for each in flags if not each.endswith(("-erased-cubical", "=erased"))]
    lines = [f"{{-# OPTIONS {' '.join(flags)} #-}}", f"module {name} where"]
    return "\n".join([*lines, *(f"import {each}" for each in imports), ""])
