"""What lets Agda exit 0 without a proof, found by reading the source."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from agentkit.checkers.agda.keywords import ASSUMING, ERASING, PRAGMA, keywords
from agentkit.checkers.agda.literate import split_literate
from agentkit.checkers.agda.options import (
    SAFE_PRAGMAS,
    UNSAFE_PRAGMAS,
    lacks_axiom_k,
    option_names,
    unsafe_options,
)
from agentkit.checkers.hazards import Hazard

# Agda ends a line at each of these too, though editors and git do not.
_LINE_END = re.compile("[\n\f\x85\u2028\u2029]")


def scan(name: str, text: str, inherited: Sequence[str] = ()) -> Iterator[Hazard]:
    """`inherited` are the options that the module has from its library and the command."""
    if name.endswith(".agda-lib"):
        return _in_library(text)
    if not any(mark in text for mark in "\f\x85\u2028\u2029"):
        return _in_module(name, text, inherited)
    lines = list(accumulate((end == "\n" for end in _LINE_END.findall(text)), initial=1))
    hazards = _in_module(name, _LINE_END.sub("\n", text), inherited)
    return (hazard._replace(line=lines[hazard.line - 1]) for hazard in hazards)


def option_hazards(words: Sequence[str], inherited: Sequence[str], line: int) -> Iterator[Hazard]:
    for name, is_known in unsafe_options(words, inherited):
        if not is_known:
            yield Hazard(
                "unknown-option", f"The option `{name:.60}` is not known to be safe.", line
            )
        elif " and " in name:
            both = name.replace(" and ", "` and `")
            yield Hazard("unsafe-flag", f"The options `{both}` are unsafe together.", line)
        else:
            yield Hazard("unsafe-flag", f"The option `{name}` is unsafe.", line)


def _in_library(text: str) -> Iterator[Hazard]:
    field, earlier = None, list[str]()
    for number, line in enumerate(text.split("\n"), 1):
        value = re.split(r"(?:^|\s)--(?:\s|$)", line)[0]
        if heading := re.match(r"(\S+?)\s*:", value):
            field, value = heading[1], value[heading.end() :]
        if field == "flags":
            yield from option_hazards(value.split(), earlier, number)
            earlier += value.split()


def _in_module(name: str, text: str, inherited: Sequence[str]) -> Iterator[Hazard]:
    code, skipped = split_literate(name, text)
    for number in skipped:
        yield Hazard("skipped-fence", "Agda skips this block, so its code is not checked.", number)
    if not code.strip() and not skipped and ".lagda" in name:
        yield Hazard("no-code", "Agda finds no code in this file, so it passes unread.", 1)
    options, past_header = list(inherited), False
    for words, line in keywords(code, (*ASSUMING, ERASING, PRAGMA)):
        match words:
            case ["import", _]:
                pass
            case ["module", _]:
                past_header = True
            case [word] if word in ASSUMING:
                yield Hazard("postulate", f"`{word}` assumes what it does not prove.", line)
            case [word] if word == ERASING and lacks_axiom_k(options):
                yield Hazard("postulate", f"`{word}` assumes the axiom K, which is off.", line)
            case [_, "OPTIONS", *flags]:
                yield from option_hazards(flags, options, line)
                options += flags
                if past_header and "--safe" in option_names(flags):
                    message = "`--safe` after the module header is ignored by Agda 2.7 and later."
                    yield Hazard("late-options", message, line)
            case [_, pragma, *_] if pragma in UNSAFE_PRAGMAS:
                yield Hazard("unsafe-pragma", f"The pragma `{pragma}` turns a check off.", line)
            case [_, pragma, *_] if pragma not in SAFE_PRAGMAS:
                message = f"The pragma `{pragma:.60}` is not known to be safe."
                yield Hazard("unknown-pragma", message, line)
