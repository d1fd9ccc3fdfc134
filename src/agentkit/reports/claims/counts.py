"""Statements of how often a tool was called."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from agentkit.reports.claims.assertion import state
from agentkit.reports.claims.figures import CALL_NOUNS, DEFINITE, TIMES, USE_NOUNS, Figure, is_past
from agentkit.reports.claims.phrases import CALLED, TOOLS, phrase, words
from agentkit.reports.claims.scope import covers_the_session
from agentkit.reports.claims.sentence import Found
from agentkit.reports.claims.statement import Statement
from agentkit.reports.claims.tokens import Token

# What may join a tool to its count.
_LINKS = words(
    "was were has have had been got called used ran run invoked queried consulted tried exercised "
    ", : OPEN DASH tool alone itself then also again needed took saw received answered handled "
    "served accounted for with at which i we on only just x a total of calls call count"
)
_RATES = words("per each apiece every a")
_COMPARISONS = words("faster slower quicker longer larger less the that N")
_NOT_THE_SERVER = words("recursive function api bash read edit tool CODE NAME")
_AFTER_A_TOLD_COUNT = words("on over across with and altogether overall MARK")
_IN_ALL = words("only just total altogether overall all")
_SEVERAL = phrase(f"{TOOLS} (was | were)? {CALLED}? N times each | N call each (to | of) {TOOLS}")


class Counted(NamedTuple):
    """The calls that a figure counts."""

    tool: str | None
    is_firm: bool
    is_inferred: bool = False
    """No tool is named in the sentence, so it may be of another, or of all."""


def counted_by(figure: Figure, earlier: Sequence[Statement]) -> Counted | None:
    """None if it counts something else. `earlier` are the sentence's statements so far."""
    noun, subject, context = figure.noun, figure.subject, figure.found.sentence.context
    if figure.tool:
        return Counted(figure.tool, True) if noun in USE_NOUNS or noun is None else None
    kind, is_stated = (subject.kind, subject.at is not None) if subject else (None, False)
    if kind not in ("tool", "server", None) and (is_stated or noun not in CALL_NOUNS):
        return None
    tool = subject.name if subject and kind == "tool" else None
    if noun in CALL_NOUNS:
        is_plain = _NOT_THE_SERVER.isdisjoint(figure.found.words) or kind == "server"
        return Counted(tool, is_plain, not is_stated)
    checker = tool if tool and "check" in tool else context.vocabulary.file_checker
    if noun in ("checks", "check") and checker and not (tool and is_stated):
        is_definite = not DEFINITE.isdisjoint(figure.found.words) and not figure.adjectives
        return Counted(checker, is_definite or context.lists_tools, not is_definite)
    if noun in TIMES and figure.found.lead == ["NAME", "was", "called"]:
        return Counted(figure.found.sentence.tokens[figure.found.first - 3].name, False)
    is_near = is_stated and (tool or "server" in figure.found.around)
    if noun in USE_NOUNS | TIMES and (is_near or (tool and context.lists_tools)):
        return Counted(tool, noun in TIMES or not is_past(figure.found.previous), not is_stated)
    follows_calls = figure.whole and figure.found.sentence.word(figure.found.first - 2) == "calls"
    is_timed = tool and context.lists_tools and figure.found.next == "took"
    if noun is None and ((is_stated and figure.quantity.values) or follows_calls or is_timed):
        return Counted(tool, False)
    if noun is None and (last := next((e for e in earlier[::-1] if e.kind == "calls"), None)):
        return Counted(last.tool, False, last.inferred)
    return None


def count_statements(figure: Figure, earlier: Sequence[Statement]) -> list[Statement]:
    """What a figure says that has no outcome beside it."""
    count = figure.quantity
    if count.word == "both":
        count = replace(count, low=2, high=2)
    elif count.word != "N" or figure.is_none or _compares(figure):
        return []
    found, linked = _from_its_tool(figure)
    is_bare = figure.noun is None and not figure.tool
    is_tallied = _is_tallied(figure)
    if linked and is_bare and (is_tallied or figure.whole or is_past(figure.found.previous)):
        return count_of(found, count, Counted(linked, is_tallied or bool(figure.whole)), earlier)
    if not (counted := counted_by(figure, earlier)) or (count.word == "both" and is_bare):
        return []
    is_one = figure.noun is None and count.high == 1 and found.after < found.segment[1]
    # "One `get_goal` showed the hypothesis" says that there was such a call.
    if is_one and figure.tool and "TIME" not in found.around:
        return state(found, "calls", figure.tool, is_past(found.next), low=1, high=None)
    # "One call of 14 s" singles one out, and "one answer" is hardly a count.
    is_a_call = found.tools or figure.noun in CALL_NOUNS
    is_singled_out = count.high == 1 and (found.next in ("of", "took") or not is_a_call)
    if is_one or (is_singled_out and figure.noun not in TIMES):
        return []
    for several in found.sentence.find(_SEVERAL) if "each" in found.sentence.has else ():
        if several.first <= figure.found.first < several.after:
            each = (count_of(several, count, Counted(t, True), earlier) for t in several.tools)
            return list(chain.from_iterable(each))
    if _is_grand_total(figure, found):
        counted = Counted(None, counted.is_firm and not found.sentence.tools)
    is_firm = counted.is_firm and count.word == "N" and not _is_doubtful(figure, found)
    return count_of(found, count, counted._replace(is_firm=is_firm), earlier, figure.is_added)


def whole_statements(figure: Figure, span: Found, earlier: Sequence[Statement]) -> list[Statement]:
    """The 11 of "three of the 11 calls failed", which `span` covers up to any outcome."""
    is_nounless = figure.noun is None and not figure.tool
    if not figure.whole or not (counted := counted_by(figure, earlier)):
        return []
    # With no outcome to share out, "`a` made 44 of the 50 calls" gives the calls of every tool.
    has_outcome = span != figure.found
    is_of_all = figure.is_share or figure.found.previous in ("of", "among")
    is_its_own = "its" in span.words or (figure.tool and "of" not in span.words[:2])
    if is_of_all and not has_outcome and not is_its_own:
        counted = Counted(None, False) if span.sentence.tools else counted
    elif is_nounless or not (has_outcome or is_past(span.next) or span.after == span.segment[1]):
        counted = counted._replace(is_firm=False)
    is_total = covers_the_session(span, up_to_its_end=has_outcome or span.next == "took")
    start, end = figure.whole.start, figure.found.tokens[-1].end
    stated = count_of(span, figure.whole, counted, earlier)
    return [replace(each, total=is_total, role="whole", start=start, end=end) for each in stated]


def count_of(
    found: Found,
    count: Token,
    counted: Counted,
    earlier: Sequence[Statement],
    is_added: bool = False,
) -> list[Statement]:
    if count.low % 1 or (count.high or 0) % 1:
        return []
    # A rate ("up to 30 calls a day") and a rule ("is called twice") need not have been reached.
    spread = found.next in ("on", "for") and found.sentence.word(found.after + 1) in _RATES - {"a"}
    is_rate = found.next in _RATES or spread
    same = [each for each in earlier if (each.kind, each.tool) == ("calls", counted.tool)]
    since = found.words_since(same[0].end) if same else []
    is_inside = ":" in since or since.count("OPEN") > since.count("CLOSE")
    divides = is_inside or (same and "of" in found.words[1:2])
    return state(
        found,
        "calls",
        counted.tool,
        counted.is_firm and not (is_rate or count.values),
        replace(count, high=None) if is_rate or is_added else count,
        inferred=counted.is_inferred,
        total=not (is_rate or is_added or same) and covers_the_session(found),
        presumed=_IN_ALL.isdisjoint(found.around) and count.high != 0,
        role="addition" if is_added else "share" if divides else None,
    )


def _from_its_tool(figure: Figure) -> tuple[Found, str | None]:
    """The figure, begun at the tool or the server if only linking words stand between."""
    found, subject = figure.found, figure.subject
    if subject and subject.at is not None and subject.at < found.first and not figure.tool:
        between = found.sentence.words[subject.at + 1 : found.first]
        if _LINKS.issuperset(between) or (figure.is_share and len(between) < 4):
            return replace(found, first=subject.at), subject.name
    return found, None


def _compares(figure: Figure) -> bool:
    """ "Three times faster" and "twice as slow" count nothing."""
    found = figure.found
    third = found.sentence.word(found.after + 2)
    is_graded = (found.next, third) in (("more", "than"), ("as", "as"), ("as", "on"))
    return figure.noun in TIMES and (found.next in _COMPARISONS or is_graded)


def _is_tallied(figure: Figure) -> bool:
    """A bare figure beside a tool is a count in the list of tools, or as "x5" or "calls: 5"."""
    found = figure.found
    is_marked = not {"x", "calls", "count"}.isdisjoint(found.sentence.words[: found.first][-2:])
    stands_alone = found.after == found.segment[1] or found.next == "and"
    is_timed = (found.previous, found.sentence.word(found.after + 1)) == ("OPEN", "TIME")
    return is_marked or is_timed or (stands_alone and found.sentence.context.lists_tools)


def _is_grand_total(figure: Figure, span: Found) -> bool:
    """As "30 calls in all" is after a list of tools, or with none."""
    is_summed = not {"total", "altogether", "overall", "all"}.isdisjoint(span.around)
    return is_summed and not span.tools and len(set(span.sentence.tools)) != 1


def _is_doubtful(figure: Figure, span: Found) -> bool:
    word, said = span.sentence.word, span.words
    # In "`a` and `b` five times", the count may be of both together.
    is_shared = (said[0], word(span.first - 2)) == ("TOOL", "TOOL") or (
        (said[-1], word(span.after + 1)) == ("TOOL", "TOOL") and span.next in ("and", "or")
    )
    # "`a` twice printed a warning", "`a` was ten times…" and "`a` made 2 calls" count its deeds.
    is_a_verb = word(span.first - 2) == "TOOL" and is_past(span.previous)
    is_an_adverb = (said[-1] == "times" and is_past(span.next)) or said[1:] == ["was", "N", "times"]
    is_of_deeds = is_a_verb or is_an_adverb or (said[-1], span.next) == ("requests", "for")
    # What happened is told in the past tense, unlike "100 calls come to five minutes".
    is_told = is_past(span.next) or span.next in _AFTER_A_TOLD_COUNT or "total" in span.around
    is_general = said[0] != "TOOL" and not (span.lead or is_told or span.after == span.segment[1])
    is_detached = not span.tools and span.previous == "," and figure.noun not in CALL_NOUNS
    is_excepted = (word(span.first - 2), span.previous) == ("all", "but")
    return is_shared or is_of_deeds or is_general or is_detached or is_excepted
