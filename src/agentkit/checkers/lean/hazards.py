"""What lets Lean exit 0 without a proof, found by reading the source.

This is the fallback for `axioms`, which asks Lean. It also finds what leaves no declaration.
"""

import re
from collections.abc import Iterator

from agentkit.checkers.checker import Build
from agentkit.checkers.hazards import Hazard, PlacedHazard, with_lines, without_comments

_TOKENS = re.compile(
    r"""(?P<open>/-)|--.*|«[^»\n]*+»?|(?<![\w'])'\\?"'"""
    r"""|(?<!\w)r(\#{0,9})"[\s\S]*?(?:"\2|\Z)|"(?>(?:[^"\\]|\\[\s\S])*)"?"""
)
_NESTING = re.compile(r"(?P<open>/-)|(?P<close>-/)")
_HAZARDS = re.compile(
    r"(?<![\w.'`!?])(?:(?P<sorry>sorry|sorryAx|admit)|"
    r"(?P<axiom>axiom|native_decide|bv_decide|\+native|native(?=\s*:=\s*true))"
    r"|(?P<exit>#exit)|set_option\s+(?P<option>warn\.sorry(?=\s+false)"
    r"|debug\.skipKernelTC(?=\s+true)))(?![\w'!?])"
)
# As the command line and both kinds of lakefile write an option.
_OPTION = re.compile(r"debug\.skipKernelTC(?!\W+false)|warn\.sorry(?=\W+false)")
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


def scan_settings(build: Build) -> Iterator[PlacedHazard]:
    rule, message = _RULES["option"]
    for invocation in build.invocations:
        for option in _OPTION.findall(" ".join(invocation.arguments)):
            yield PlacedHazard(rule, f"In the command: {message.format(option)}")
    folders = {each.folder for each in build.invocations if each.folder.is_relative_to(build.root)}
    for folder in sorted(folders):
        for name, comment in (("lakefile.toml", "#"), ("lakefile.lean", "--")):
            if (path := folder / name).is_file():
                code = re.sub(rf"(?m)^[ \t]*{comment}.*", "", path.read_text("utf-8", "replace"))
                file = str(path.relative_to(build.root))
                for found, line in with_lines(code, _OPTION.finditer(code)):
                    yield PlacedHazard(rule, message.format(found[0]), file, line)
