"""What lets Agda exit 0 without a proof, found by reading the source."""

import re
from collections.abc import Iterator

from agentkit.checkers.agda.literate import split_literate
from agentkit.checkers.hazards import Hazard, with_lines, without_comments

# The options that `--safe` forbids.
UNSAFE_FLAGS = frozenset(
    {
        "--allow-exec",
        "--allow-incomplete-matches",
        "--allow-unsolved-metas",
        "--cumulativity",
        "--experimental-irrelevance",
        "--injective-type-constructors",
        "--irrelevant-projections",
        "--no-positivity-check",
        "--no-termination-check",
        "--omega-in-omega",
        "--rewriting",
        "--sized-types",
        "--type-in-type",
    }
)
_UNSAFE_PRAGMAS = frozenset(
    {
        "INJECTIVE",
        "NON_COVERING",
        "NON_TERMINATING",
        "NO_POSITIVITY_CHECK",
        "NO_TERMINATION_CHECK",
        "NO_UNIVERSE_CHECK",
        "POLARITY",
        "TERMINATING",
    }
)

# Nearly any character may be part of a name: `x--y` and `my-postulate` are each one.
_START, _END = r'(?<![^\s(){};.@"])', r'(?![^\s(){};.@"])'
_PRAGMA = r"\{-#(?>(?:[^#]|#(?!-\}))*)(?:#-\})?"
_TOKENS = re.compile(
    rf"(?P<keep>{_PRAGMA})|(?P<open>\{{-)|{_START}--.*"
    rf"""|"(?>(?:[^"\\\n]|\\[\s\S])*)"?|{_START}'\\?"'"""
)
_NESTING = re.compile(r"(?P<open>\{-)|(?P<close>-\})")
_OF_INTEREST = re.compile(rf"{_PRAGMA}|{_START}(?:postulate|primTrustMe|module){_END}")


def scan(name: str, text: str) -> Iterator[Hazard]:
    if name.endswith(".agda-lib"):
        for number, line in enumerate(text.split("\n"), 1):
            yield from _flags(re.split(r"(?:^|\s)--\s", line)[0].replace(":", " ").split(), number)
        return
    code, skipped = split_literate(name, text)
    for number in skipped:
        yield Hazard("skipped-fence", "Agda skips this block, so its code is not checked.", number)
    if not code.strip() and not skipped and ".lagda" in name:
        yield Hazard("no-code", "Agda finds no code in this file, so it passes unread.", 1)
    if _needs_lexing(code):
        yield from _in_code(without_comments(code, _TOKENS, _NESTING))


def _needs_lexing(code: str) -> bool:
    """Most files have nothing to find, and looking for words is far quicker than lexing."""
    if "postulate" in code or "primTrustMe" in code:
        return True
    if (last := code.rfind("{-#")) < 0:
        return False
    through_pragmas = code[:last] + code[last:].partition("#-}")[0]
    return any(word in through_pragmas for word in ("module", *UNSAFE_FLAGS, *_UNSAFE_PRAGMAS))


def _in_code(code: str) -> Iterator[Hazard]:
    past_header = False
    for found, line in with_lines(code, _OF_INTEREST.finditer(code)):
        match found[0].removeprefix("{-#").removesuffix("#-}").split():
            case ["module"]:
                past_header = True
            case ["postulate" | "primTrustMe" as word]:
                yield Hazard("postulate", f"`{word}` assumes what it does not prove.", line)
            case ["OPTIONS", *flags]:
                yield from _flags(flags, line)
                if past_header and "--safe" in flags:
                    message = "`--safe` after the module header is ignored by Agda 2.7 and later."
                    yield Hazard("late-options", message, line)
            case [pragma, *_] if pragma in _UNSAFE_PRAGMAS:
                yield Hazard("unsafe-pragma", f"The pragma `{pragma}` turns a check off.", line)


def _flags(words: list[str], line: int) -> Iterator[Hazard]:
    for flag in filter(UNSAFE_FLAGS.__contains__, words):
        yield Hazard("unsafe-flag", f"The option `{flag}` is unsafe.", line)
