"""Statements of how long calls took."""

from collections.abc import Iterator, Sequence

from agentkit.reports.claims.phrases import BREAK, USES, phrase, words
from agentkit.reports.claims.sentence import Found, Sentence
from agentkit.reports.claims.statement import Sense, Statement

_ADVERBS = (
    "(each | all | both | typically | usually | consistently | only | just | still | then | always)"
)
_TOOK = """(took | cost | lasted | averaged | needed | ran for | (ran | returned | replied
    | answered | responded | finished | completed | came back | passed | failed | succeeded
    | refused) (green | red)? (in | after)? | (died | was killed | timed out | crashed) after)"""
_DIRECT = phrase(
    f"""(<tool> TOOL) ({USES} | answers)? (<where> (on | of | for) (WORD | CODE){{1,5}})?
        {_ADVERBS}? {_TOOK} {_ADVERBS}? (<time> TIME)"""
)
_TIME = phrase("(<time> TIME)")
_STANDS_ALONE = phrase(f"(<time> TIME) (?= {BREAK} | each | per | apiece | a (call | check))")
_BEFORE_A_TIME = words(
    "took taking takes cost costs costing lasted averaged averaging in after at of was were to "
    "median mean average typically usually longest slowest and , : OPEN"
)
# Beside one of these, a duration is of something other than a call.
_OTHER_CLOCKS = words(
    "load loading loads startup start-up timeout limit cap deadline budget gate MAKE shell agda "
    "command cli command-line profile profiler profiling cpu session build rebuild ci editing "
    "reading writing thinking waiting wait hand later earlier ago apart idle every default "
    "deserialization save saved saves faster slower longer by"
)
_OF_A_CALL = words(
    "call calls answer answers answered query queries each per median slowest longest fastest "
    "first second third next last"
)
_SENSES: tuple[tuple[Sense, frozenset[str]], ...] = (
    ("sum", words("total altogether together combined overall cumulative")),
    ("slowest", words("slowest longest worst")),
    ("typical", words("typical typically usually median mean average averaged averaging most")),
    ("each", words("each every per all always apiece")),
)
_TALLY = words(", : OPEN N times and each green red both all accepted rejected at in took taking")


def duration_statements(sentence: Sentence, counts: Sequence[Statement]) -> Iterator[Statement]:
    if "TIME" not in sentence.has:
        return
    direct = {found.after - 1: found for found in sentence.find(_DIRECT)}
    alone = {found.first for found in sentence.find(_STANDS_ALONE)}
    for found in sentence.find(_TIME):
        if match := direct.get(found.first):
            yield from _stated_directly(sentence, match)
        elif tool := _tool_of(sentence, found):
            firm = found.first in alone and _follows_a_count(sentence, found, counts)
            yield from _duration(sentence, found, tool, firm)


def _stated_directly(sentence: Sentence, found: Found) -> list[Statement]:
    opening = sentence.words[sentence.segment(found.first, found.after)[0] : found.first]
    # In "the build after `check_file` took 90 s", the tool is not the subject.
    is_subject = {
        "after",
        "before",
        "with",
        "than",
        "of",
        "to",
        "for",
        "from",
        "and",
        "around",
        "behind",
        "between",
    }.isdisjoint(opening)
    is_difference = sentence.word(found.after) in ("longer", "more", "less", "faster", "slower")
    if is_difference:
        return []
    return _duration(
        sentence,
        found,
        found.tools("tool")[0],
        is_subject and "where" not in found.groups,
        whole=True,
    )


def _tool_of(sentence: Sentence, found: Found) -> str | None:
    """The tool that a duration away from any tool's name seems to belong to."""
    around = sentence.around(found)
    if sentence.word(found.first - 1) not in _BEFORE_A_TIME and found.first:
        return None
    clocks = _OTHER_CLOCKS & around
    if clocks - {"apart", "every"} or ("CODE" in around and "TOOL" not in around):
        return None
    if tool := sentence.tool_before(found.first):
        since = sentence.words[: found.first][::-1]
        return (
            tool
            if _OTHER_CLOCKS.isdisjoint(set(since[: since.index("TOOL")]) & _OTHER_SUBJECTS)
            else None
        )
    if _OF_A_CALL.isdisjoint(around) or not _OTHER_SUBJECTS.isdisjoint(sentence.has):
        return None
    return next(iter(sentence.tools), sentence.context.topic)


_OTHER_SUBJECTS = words("gate MAKE shell agda command cli command-line profile profiler")


def _follows_a_count(sentence: Sentence, found: Found, counts: Sequence[Statement]) -> bool:
    """As in "`check_file` 12 times, 2 to 3 s each"."""
    before = sentence.tokens[: found.first]
    return len(set(sentence.tools)) == 1 and any(
        count.firm
        and count.tool
        and count.end <= sentence.tokens[found.first].start
        and _TALLY.issuperset(token.word for token in before if token.start >= count.end)
        for count in counts
    )


def _duration(
    sentence: Sentence, found: Found, tool: str, firm: bool, whole: bool = False
) -> list[Statement]:
    time = found.groups["time"][0]
    around = sentence.around(found)
    sense = next((sense for sense, cues in _SENSES if not cues.isdisjoint(around)), None)
    if sentence.words[found.after : found.after + 2] == ["in", "all"]:
        sense = "sum"
    # "Every call took…" and "the slowest took…" speak of all calls, unless something narrows them.
    opens = whole and sentence.word(found.first - 1) in (
        "every",
        "each",
        "all",
        "slowest",
        "longest",
    )
    return sentence.state(
        found,
        "seconds",
        tool,
        firm,
        low=time.low,
        high=time.high,
        approximate=time.approximate,
        step=time.step,
        sense=sense,
        total=opens and sentence.covers_the_session(found._replace(first=found.first - 1)),
    )
