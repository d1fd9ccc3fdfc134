"""Agda's account of why a name is in scope, as data."""

import re
from dataclasses import dataclass, field

from agentkit.drivers.agda.source import Place, find_place
from agentkit.process.errors import Answer

_WHERE = re.compile(r" at(?: /.*)?$")
_BROUGHT = " brought into scope by"


@dataclass(frozen=True)
class Candidate:
    heading: str
    """Such as `a constructor Data.Nat.ℕ.zero brought into scope by`."""
    steps: list[str] = field(default_factory=list)

    @property
    def description(self) -> str:
        return _WHERE.sub("", self.heading.removesuffix(" shadowing")).removesuffix(_BROUGHT)

    @property
    def qualified(self) -> str | None:
        """None for a local variable."""
        return self.description.split()[-1] if self.heading.endswith(_BROUGHT) else None

    @property
    def definition(self) -> Place | None:
        own = [step for step in self.steps if step.startswith("its definition")]
        return _site(own[-1] if own else self.heading)

    def describe(self) -> Answer:
        return {
            "description": self.description,
            "qualified": self.qualified,
            "definition": self.definition and self.definition.describe(),
            "provenance": [
                {"step": _WHERE.sub("", step), "site": (site := _site(step)) and site.describe()}
                for step in self.steps
            ],
        }


def parse_candidates(message: str) -> list[Candidate]:
    """Empty for a name that is not in scope."""
    candidates: list[Candidate] = []
    # Agda wraps a long item over several lines.
    for item in re.split(r"\n +(?=[*-] )", message)[1:]:
        text = " ".join(line.strip() for line in item[2:].split("\n"))
        if item.startswith("*"):
            candidates.append(Candidate(text))
        elif candidates:
            candidates[-1].steps.append(text)
    return candidates


def _site(text: str) -> Place | None:
    # A name may hold a slash, as `_/_` does, so the place is sought only after the word.
    return find_place(text[at:]) if (at := text.find(" at /")) >= 0 else None
