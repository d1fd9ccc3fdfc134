"""The quantities of a sentence, each with what it counts: "three of the 11 `check_file` calls"."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

from agentkit.reports.claims.phrases import BE, phrase, words
from agentkit.reports.claims.sentence import Found, Sentence, Subject
from agentkit.reports.claims.subjects import subject_of
from agentkit.reports.claims.tokens import Token
from agentkit.reports.facts.listing import stem

CALL_NOUNS = words("calls call invocations invocation requests request queries query")
# These mean calls only where a tool is the subject.
USE_NOUNS = CALL_NOUNS | words(
    "checks check runs run rounds round uses probes probe lookups lookup attempts attempt tries "
    "searches search candidates candidate executions iterations round-trips passes questions "
    "question cycles evaluations fills answers answer replies reply responses response verdicts "
    "verdict"
)
TIMES = words("times time occasions x")
NONE, ALL = words("no none neither"), words("all every each both")
DEFINITE = words("the its my our these those session's")
_ADDED = words("more further additional extra other another later subsequent")

_QUANTITIES = NONE | ALL | DEFINITE | words("N TIME EXIT TOOL a an that this most half")
_THEM = words("them which")
_PRONOUNS = _THEM | words("these those")
# What ends a noun's phrase, besides a mark or a figure.
_STOPS = _QUANTITIES - {"TOOL"} | words(
    "of and or but to in on at by for from with without per as than after before during over "
    "across under against through via into out when while because since so then which who it i we "
    "is are was were has have had been not never only just again apiece altogether overall"
)
_PASTS = words("was were went ran took came gave found caught told said got did made cost hit hung")
# "4, 2 and 7 rounds" stands for their sum.
_SERIES = phrase("N ((, | plus) N){0,30} ,? (and | plus) N (?= TOOL | rounds | calls | END)")
_TIMED_CALLS = phrase(f"N TIME TOOL? ({' | '.join(sorted(USE_NOUNS))})")
_TOOL_AFTER = phrase(f"({BE} | made | went | each){{0,2}} (to | of | with | through | at)? TOOL")


@dataclass(frozen=True)
class Figure:
    found: Found
    """From its quantity to its noun."""
    quantity: Token
    """A number, a duration, or a word such as "no" or "the". A tool on its own stands for "a"."""
    whole: Token | None
    """The 11 of "three of the 11", and of "all 11"."""
    is_share: bool
    adjectives: tuple[str, ...]
    noun: str | None
    """None where it is left out, as in "three failed"."""
    subject: Subject | None

    @property
    def tool(self) -> str | None:
        return next(iter(self.found.tools), None)

    @property
    def is_none(self) -> bool:
        return self.quantity.word in NONE or self.found.words[0] in ("not", "without")

    @property
    def is_added(self) -> bool:
        around = (self.found.previous, *self.found.words, self.found.next)
        return self.found.next == "again" or not _ADDED.isdisjoint(around)

    def from_its_subject(self, span: Found, links: Container[str]) -> Found | None:
        """`span`, begun at the subject, if only `links` stand between."""
        at = self.subject.at if self.subject else None
        if at is None or at >= span.first:
            return None
        between = span.sentence.tokens[at + 1 : span.first]
        is_linked = all(each.word in links or stem(each.text) in links for each in between)
        return replace(span, first=at) if is_linked else None


def figures_of(sentence: Sentence) -> Iterator[Figure]:
    at = 0
    while at < len(sentence.words):
        is_a_lack = sentence.words[at] == "without" and sentence.word(at + 1).endswith("s")
        if sentence.words[at] in _QUANTITIES or is_a_lack:
            yield (figure := _read(sentence, at))
            # The duration in "three 2 s calls" is a figure too.
            at = at if "TIME" in figure.adjectives else max(at, figure.found.after - 1)
        at += 1


def is_past(verb: str) -> bool:
    return verb.endswith("ed") or verb in _PASTS


def _read(sentence: Sentence, at: int) -> Figure:
    word, quantity = sentence.word, sentence.tokens[at]
    after = at + (quantity.word != "TOOL")
    if quantity.word == "N" and (series := sentence.match(_SERIES, at)):
        values = tuple(token.low for token in series.tokens if token.word == "N")
        total, after = sum(values), series.after
        quantity = replace(quantity, low=total, high=total, values=values)
    after += quantity.word in ALL and (word(after), word(after + 1)) == ("N", "of")
    after += (word(after), word(after + 1)) == ("out", "of")
    is_share = word(after) == "of" and word(after + 1) in DEFINITE | _PRONOUNS | {"N"}
    after += is_share
    whole = None
    if is_share or quantity.word in ALL | DEFINITE:
        while word(after) in DEFINITE | _PRONOUNS:
            after += 1
        if word(after) == "N":
            whole, after = sentence.tokens[after], after + 1
    is_complete = quantity.word in ("TIME", "EXIT") or (is_share and word(after - 1) in _THEM)
    named, noun = ([], None) if is_complete else _noun_phrase(sentence, after)
    after += len(named)
    if noun in TIMES and sentence.words[after : after + 3] == ["out", "of", "N"]:
        whole, is_share, after = sentence.tokens[after + 2], True, after + 3
    if quantity.word == "both" and named:
        whole = replace(quantity, word="N", low=2, high=2)
    elif quantity.word == "half" and whole:
        quantity = replace(whole, low=whole.low // 2, high=-(-whole.low // 2))
    # "Not one call" and "without a failure" say none.
    is_denied = word(at - 1) in ("not", "without") and (quantity.word == "a" or quantity.high == 1)
    found = Found(sentence, at - is_denied, after)
    if not found.tools and (noun in USE_NOUNS or (noun is None and quantity.word == "N")):
        joined = sentence.match(_TOOL_AFTER, after)
        found = replace(found, after=joined.after) if joined else found
    adjectives = tuple(token.name or token.word for token in named[: -1 if noun else None])
    return Figure(found, quantity, whole, is_share, adjectives, noun, subject_of(found))


def _noun_phrase(sentence: Sentence, first: int) -> tuple[list[Token], str | None]:
    """Its tokens and its noun. It ends at a plural or a word for a call, or else before a verb."""
    run: list[Token] = []
    for token in sentence.tokens[first : first + 5]:
        word = token.word
        follows_a_tool = any(each.word == "TOOL" for each in run)
        is_word = (word[0].islower() or word in ("TOOL", "CODE", "NAME")) and word not in _STOPS
        is_a_length = word == "TIME" and not run and sentence.match(_TIMED_CALLS, first - 1)
        if not (is_word or is_a_length) or (follows_a_tool and is_past(word)):
            break
        run.append(token)
        is_plural = word.endswith("s") and not word.endswith(("ss", "us", "'s"))
        has_a_verb = any(is_past(each.word) for each in run)
        if word in USE_NOUNS or ((is_plural or word in TIMES) and not has_a_verb):
            return run, word
    verb = next((at for at, token in enumerate(run) if is_past(token.word)), len(run))
    if tools := [at for at, token in enumerate(run) if token.word == "TOOL"]:
        return run[: tools[0] + 1], None
    return run[:verb], run[verb - 1].text if verb else None
