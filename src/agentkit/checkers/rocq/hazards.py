"""What lets Rocq exit 0 without a proof, found by reading the source.

This is the fallback for `axioms`, which asks Rocq.
"""

import re
from collections.abc import Iterator

from agentkit.checkers.hazards import Hazard, with_lines, without_comments

UNSAFE_FLAGS = frozenset({"-type-in-type", "-allow-rewrite-rules"})

_TOKENS = re.compile(r'(?P<open>\(\*)|"[^"]*+"?')
# A string inside a comment hides the comment's marks.
_NESTING = re.compile(r'(?P<open>\(\*)|(?P<close>\*\))|"[^"]*+"?')
_OF_INTEREST = re.compile(
    r"(?<![\w'.])(?:(?P<admitted>Admitted|Admit(?=\s+Obligations))"
    r"|(?P<axiom>Axioms?|Conjectures?|Parameters?|Declare\s+(?:Module|Instance))"
    r"|(?P<local>Variables?|Hypothes[ie]s|Context)"
    r"|(?P<unchecked>Unset\s+(?:Guard|Positivity|Universe)\s+Checking|bypass_check)"
    r"|(?:Section|Module\s+Type)\s+(?P<opens>[\w']++)(?![^.]{0,1000}:=)|End\s+(?P<ends>[\w']+))"
    r"(?![\w'])"
)


def scan(name: str, text: str) -> Iterator[Hazard]:
    if not name.endswith(".v"):
        yield from _project_flags(text)
        return
    code = without_comments(text, _TOKENS, _NESTING)
    scopes: list[tuple[str, bool]] = []
    signatures = 0
    for found, line in with_lines(code, _OF_INTEREST.finditer(code)):
        words = " ".join(found[0].split())
        match found.lastgroup:
            case "opens":
                scopes.append((found["opens"], words.startswith("Module")))
                signatures += scopes[-1][1]
            case "ends" if scopes and scopes[-1][0] == found["ends"]:
                signatures -= scopes.pop()[1]
            case "admitted":
                yield Hazard("admitted", f"`{words}` leaves a proof open.", line)
            # A signature only declares, and a section's variables become arguments.
            case "axiom" | "local" if not (signatures if found["axiom"] else scopes):
                yield Hazard("axiom", f"`{words}` assumes what it does not prove.", line)
            case "unchecked":
                yield Hazard("unsafe-flag", f"`{words}` turns a check off.", line)


def _project_flags(text: str) -> Iterator[Hazard]:
    for number, line in enumerate(text.split("\n"), 1):
        words = line.partition("#")[0].replace('"', " ").split()
        for flag in filter(UNSAFE_FLAGS.__contains__, words):
            yield Hazard("unsafe-flag", f"The option `{flag}` is unsafe.", number)
