"""What lets Lean exit 0 without a proof, found by reading the source."""

import re
from collections.abc import Iterator

from agentkit.checkers.hazards import Hazard, with_lines, without_comments

_TOKENS = re.compile(
    r"""(?P<open>/-)|--.*|«[^»\n]*+»?|(?<![\w'])'\\?"'"""
    r"""|(?<!\w)r(\#{0,9})"[\s\S]*?(?:"\2|\Z)|"(?>(?:[^"\\]|\\[\s\S])*)"?"""
)
_NESTING = re.compile(r"(?P<open>/-)|(?P<close>-/)")
_HAZARDS = re.compile(
    r"(?<![\w.'`!?])(?:(?P<sorry>sorry|sorryAx|admit)|(?P<axiom>axiom|native_decide)"
    r"|(?P<exit>#exit)|set_option\s+(?P<option>warn\.sorry(?=\s+false)"
    r"|debug\.skipKernelTC(?=\s+true)))(?![\w'!?])"
)
_RULES = {
    "sorry": ("sorry", "`{}` leaves a proof open."),
    "axiom": ("axiom", "`{}` assumes what the kernel does not check."),
    "exit": ("skipped-code", "Lean reads nothing after `{}`."),
    "option": ("unsafe-flag", "The option `{}` turns a check off."),
}


def scan(name: str, text: str) -> Iterator[Hazard]:
    code = without_comments(text, _TOKENS, _NESTING)
    for found, line in with_lines(code, _HAZARDS.finditer(code)):
        kind = str(found.lastgroup)
        rule, message = _RULES[kind]
        yield Hazard(rule, message.format(found[kind]), line)
