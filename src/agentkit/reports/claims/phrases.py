"""Patterns over a sentence's tokens."""

import re

_PART = re.compile(r"\(<(\w+)>|\(\?[=!]|\{\d+,\d+\}|[()|?*+]|[\w'.,;:-]+")


def phrase(pattern: str) -> re.Pattern[str]:
    """A regular expression whose atoms are whole tokens.

    `(a | b)` only groups, `(<name> …)` captures, and `WORD` is any plain word.
    """
    return re.compile("".join(map(_translate, _PART.finditer(pattern))))


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _translate(part: re.Match[str]) -> str:
    text = part[0]
    if part[1]:
        return f"(?P<{part[1]}>"
    if text == "(":
        return "(?:"
    if text[0] in "()|?*+{":
        return text
    # Each token is a space and its word, so a match can begin and end only between tokens.
    return "(?: [a-z][^ ]*+)" if text == "WORD" else f"(?: {re.escape(text)}(?= ))"


BREAK = "(, | ; | : | OPEN | CLOSE | DASH | END)"
BE = "(was | were | is | are | has been | have been | had been | got)"
CALLS = "(calls | call | invocations | invocation | requests | request | queries | query)"
CALLED = """(called | used | ran | run | invoked | queried | consulted | tried | exercised | issued
    | made | executed | hit | fired)"""
TOOLS = "(TOOL ((, | and | or | nor | , and | , or | , nor) TOOL){0,20})"
