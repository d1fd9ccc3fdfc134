"""Turning a sentence's text into tokens."""

import re

from agentkit.reports.claims.phrases import words
from agentkit.reports.claims.quantities import QUANTITY, quantity_of
from agentkit.reports.claims.tokens import Token
from agentkit.reports.claims.vocabulary import Vocabulary

_LEXEME = re.compile(
    rf"""(?P<exit>\bexit(?:ed|s)?(?:[ ]with)?(?:[ ](?:code|status))?[ ]`?(?:-?\d{{1,3}}|zero)\b`?)
      | (?P<NUM>[#§][ ]?\d+ | \d{{4}}-\d\d-\d\d | \d+(?:\.\d+){{2,}} | \d+:\d+ | \d{{10,}}
          | (?:(?<=in[ ])|(?<=since[ ]))20\d\d\b)
      | (?![ ,.;:()`])(?P<quantity>{QUANTITY})
      | (?P<word>x(?=\d) | [^\W\d]\w*(?:[.'’/-]\w+)*)
      | (?P<code>`[^`]*`)
      | (?P<QUOTE>"[^"]{{1,400}}" | “[^”]{{1,400}}” | (?<!\w)['‘][^'‘’]{{1,400}}['’](?!\w))
      | (?P<of>(?<=\d)/(?=\d))
      | (?P<mark>\S)""",
    re.VERBOSE | re.IGNORECASE,
)
_MARKS = {",": ",", "—": ",", ";": ";", ":": ":", "=": ":"}
_MARKS |= {"(": "OPEN", "[": "OPEN", ")": "CLOSE", "]": "CLOSE", "-": "DASH", "–": "DASH"}
_MARKS |= {"×": "x", "%": "percent", "+": "plus", "&": "and", "/": "or"}
# After one of these, a number names something.
_NAMING = words(
    "line lines column columns issue request pr version agda lean adr step phase day round "
    "section chapter lemma theorem port number call attempt level"
)
_SPACE = re.compile(r"[^\S ]")
_REPEATS = {"once": 1, "twice": 2, "thrice": 3}
_MODALS = {"can't": "can", "won't": "will"}
# "Once" also opens a clause ("once loaded"). It counts only before a mark or one of these.
_AFTER_ONCE = re.compile(
    r"\s*(?:$|[^\w\s`]|(?:on|to|for|with|in|at|and|as|but|more|each|per|only|against|after|before"
    r"|because|by|from|during|when|while|too|early|late|near|just|so|via|through|then|again)\b)",
    re.IGNORECASE,
)
_SUCCESS = re.compile(r"\W?(?:success|ok)\W{1,4}(true|false)")
_EXIT_CODE = re.compile(r"(?:verdict\.)?exit[ _]?(?:code)?\W{1,3}?(-?\d{1,3})")
_SNAKE_CASE = re.compile(r"[a-z][a-z0-9]*(?:_[a-z0-9]+)+")
# Any other possessive, such as "Monday's" or a name's, may bring in someone else's work.
_OWN_THINGS = words(
    "agda lean rocq narya project library repository session report server tool lane file module "
    "proof lemma call check gate makefile worktree checkout branch answer diagnostic client "
    "harness benchmark review agent today it that there what week month yesterday colleague"
)


def tokenize(text: str, start: int, end: int, vocabulary: Vocabulary) -> list[Token]:
    """The tokens of `text[start:end]`, with offsets into `text`."""
    tokens: list[Token] = []
    text = text[:start] + _SPACE.sub(" ", text[start:end])
    for match in _LEXEME.finditer(text, start, end):
        kind, lexeme, span = match.lastgroup or "", match[0].lower(), match.span()
        previous = tokens[-1].word if tokens else ""
        if kind == "quantity":
            token = quantity_of(match)
            is_a_name = previous in _NAMING and token.word == "N" and lexeme[0].isdigit()
            tokens.append(Token("NUM", *span) if is_a_name else token)
        elif lexeme == "once" and (previous == "at" or not _AFTER_ONCE.match(text, span[1], end)):
            tokens.append(Token(lexeme, *span))
        elif kind == "word":
            tokens += _word(lexeme.replace("’", "'"), span, vocabulary)
        elif kind == "code":
            tokens.append(_code(lexeme[1:-1].strip(), span, vocabulary))
        elif kind == "exit":
            tokens.append(_exit(re.sub(r"[^\d-]", "", lexeme) or "0", span))
        else:
            tokens.append(Token(_MARKS.get(lexeme, "MARK") if kind == "mark" else kind, *span))
    return tokens


def _exit(code: str, span: tuple[int, int]) -> Token:
    number = abs(int(code))
    return Token("EXIT" if number else "exit0", *span, low=number, high=number)


def _word(word: str, span: tuple[int, int], vocabulary: Vocabulary) -> list[Token]:
    if word in _REPEATS:
        return [Token("N", *span, low=_REPEATS[word], high=_REPEATS[word]), Token("times", *span)]
    if word in ("sub-second", "subsecond"):
        return [Token("TIME", *span, low=0, high=1, steps=(1,))]
    if word.endswith("n't"):
        return [Token(_MODALS.get(word, word[:-3]), *span), Token("not", *span)]
    if word.endswith(("'d", "'ll")):
        return [Token("would", *span)]
    if word.endswith("'s") and word.removesuffix("'s") not in _OWN_THINGS:
        return [Token("OWNER", *span)]
    # Outside a code span, a plain word such as "search" is English, not the tool of that name.
    if "_" in word and (tool := vocabulary.tool(word)):
        return [Token("TOOL", *span, tool)]
    return [Token(word, *span)]


def _code(code: str, span: tuple[int, int], vocabulary: Vocabulary) -> Token:
    if tool := vocabulary.tool(code):
        return Token("TOOL", *span, tool)
    if code in vocabulary.gate_commands:
        return Token("MAKE", *span, code)
    if success := _SUCCESS.fullmatch(code):
        return Token("green" if success[1] == "true" else "red", *span)
    if exited := _EXIT_CODE.fullmatch(code):
        return _exit(exited[1], span)
    return Token("NAME" if _SNAKE_CASE.fullmatch(code) else "CODE", *span, code)
