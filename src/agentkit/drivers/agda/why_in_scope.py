"""Agda's account of why a name is in scope, as data."""

import re

from agentkit.drivers.agda.source import find_place
from agentkit.drivers.types import Meaning, Place, ScopeStep

_WHERE = re.compile(r" at(?: /.*)?$")
_BROUGHT = " brought into scope by"


def parse_meanings(message: str) -> list[Meaning]:
    """Empty for a name that is not in scope."""
    items: list[list[str]] = []
    # Agda wraps a long item over several lines.
    for item in re.split(r"\n +(?=[*-] )", message)[1:]:
        text = " ".join(line.strip() for line in item[2:].split("\n"))
        if item.startswith("*"):
            items.append([text])
        elif items:
            items[-1].append(text)
    return [_meaning(heading, steps) for heading, *steps in items]


def _meaning(heading: str, steps: list[str]) -> Meaning:
    """A heading is such as `a constructor Data.Nat.ℕ.zero brought into scope by`."""
    description = _WHERE.sub("", heading.removesuffix(" shadowing")).removesuffix(_BROUGHT)
    own = [step for step in steps if step.startswith("its definition")]
    return Meaning(
        description=description,
        qualified=description.split()[-1] if heading.endswith(_BROUGHT) else None,
        definition=_site(own[-1] if own else heading),
        steps=tuple(ScopeStep(_WHERE.sub("", step), _site(step)) for step in steps),
    )


def _site(text: str) -> Place | None:
    # A name may hold a slash, as `_/_` does, so the place is sought only after the word.
    return find_place(text[at:]) if (at := text.find(" at /")) >= 0 else None
