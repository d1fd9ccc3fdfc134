"""Statements of how long calls took."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from agentkit.reports.claims.assertion import state
from agentkit.reports.claims.phrases import BREAK, USES, phrase, words
from agentkit.reports.claims.scope import covers_the_session
from agentkit.reports.claims.sentence import Found, Sentence
from agentkit.reports.claims.statement import Sense, Statement

_ADVERB = "(each | all | both | typically | usually | consistently | only | just | still | always)?"
_ENDED = """(ran | returned | replied | answered | responded | finished | completed | came back
    | passed | failed | succeeded | refused | died | was killed | timed out | crashed)"""
_DIRECT = phrase(
    f"""(<tool> TOOL) ({USES} | answers)? (<where> (on | of | for) (WORD | CODE){{1,5}})? {_ADVERB}
        (<never> never)? (took | cost | lasted | averaged | needed | ran for | was
        | {_ENDED} (green | red)? (in | after))
        {_ADVERB} (<time> TIME)"""
)
_TIME = phrase("(<time> TIME)")
_STANDS_ALONE = phrase(f"TIME (?= {BREAK} | each | per | apiece | a (call | check))")

_BEFORE_A_TIME = words(
    "END , : OPEN and took taking takes cost costs costing lasted averaged averaging in after at "
    "of is was were to each ranged ranging waited median mean average typically usually longest "
    "slowest responded answered returned replied finished stayed TOOL for needed needing spent "
    "ran running reached hit only just back lasting landed clocked DASH being them"
)
_BEFORE_AN_ATTRIBUTE = words("a an the every its my this that by")
_OF_A_TOOL = phrase(
    f"TIME (TOOL | (cold | warm)? {USES} | (for | on | per) (the | a | each | N)? WORD? TOOL)"
)
# After a duration, what follows one of these says what the call did in that time.
_CIRCUMSTANCES = words("to after including with when once before")
# After a duration, one of these makes it a difference or a point in time.
_AFTER_ANOTHER_TIME = words(
    "longer more less faster slower later earlier ago apart into old before"
)
_OTHER_PROGRAMS = words("gate gate's MAKE shell agda command cli command-line profile profiler")
# Beside one of these, a duration is of something other than a call.
_OTHER_CLOCKS = _OTHER_PROGRAMS | words(
    "load loading loads startup start-up timeout limit cap deadline budget profiling cpu session "
    "build rebuild ci editing reading writing thinking waiting hand idle default deserialization"
)
_OF_A_CALL = words(
    "call calls call's answer answers answered query queries each per median slowest longest "
    "fastest first second third next last"
)
_OF_A_CHECK = phrase("(each | every | per | a) (later | file)? (check | check's)")
_SENSES: dict[Sense, frozenset[str]] = {
    "sum": words("total altogether together combined overall cumulative"),
    "slowest": words("slowest longest worst"),
    "typical": words("typical typically usually median mean average averaged averaging most"),
    "each": words("each every per all always apiece"),
}
_WORK_OF_A_CALL = words(
    "load check answer reply respond return finish complete run come type-check"
)
_UNIVERSAL = words("every each all slowest longest")
_TALLY = words(
    ", : OPEN N times and each green red both all accepted rejected at in took taking "
    "across on files modules"
)


def duration_statements(sentence: Sentence, counts: Sequence[Statement]) -> Iterator[Statement]:
    if "TIME" not in sentence.has:
        return
    direct = {found.after: found for found in sentence.find(_DIRECT)}
    alone = {found.after for found in sentence.find(_STANDS_ALONE)}
    for found in sentence.find(_TIME):
        if found.next in _AFTER_ANOTHER_TIME:
            continue
        whole = direct.get(found.after)
        if whole and (whole.previous == "no" or "never" in whole):
            yield from _ceiling(whole.widened(before="never" not in whole))
        elif whole:
            # "Every call took…" and "the slowest took…" speak of all, unless something narrows it.
            total = whole.previous in _UNIVERSAL and covers_the_session(whole.widened(before=1))
            yield from _duration(whole, whole["tool"].name, _is_plain(whole), total)
        elif tool := _tool_of(found):
            yield from _duration(
                found, tool, found.after in alone and _is_in_a_tally(found, counts)
            )


def _is_plain(found: Found) -> bool:
    """Unlike "40 calls cost two minutes", or "it needed 600 s of timeout"."""
    before = found.sentence.tokens[found.segment[0] : found.first]
    is_plural = any(token.word == "N" and token.high != 1 for token in before)
    is_on_something = "where" not in found or found["where"].word == "on"
    # "Five minutes to learn" is the author's time; "40 s to load" is the call's.
    purpose = found.sentence.word(found.after + 1) if found.next == "to" else None
    is_of_the_call = found.next != "of" and (purpose is None or purpose in _WORK_OF_A_CALL)
    return is_on_something and is_of_the_call and not (is_plural and found.lead[0] != "the")


def _ceiling(found: Found) -> list[Statement]:
    """ "No call took more than 6 s" is "every call took at most 6 s"."""
    time = found["time"]
    if time.high is not None:
        return []
    return state(
        found,
        "seconds",
        found["tool"].name,
        low=0,
        high=time.low,
        step=time.step,
        sense="each",
        total=covers_the_session(found),
    )


def _tool_of(found: Found) -> str | None:
    """The tool that a duration seems to belong to, where no verb joins the two."""
    sentence, around = found.sentence, found.around
    is_of_other_code = "CODE" in around and "TOOL" not in around
    is_a_part = found.next == "of" and found.sentence.word(found.after + 1) in (
        "which",
        "it",
        "that",
    )
    if is_a_part or is_of_other_code or _is_of_another_clock(found):
        return None
    attached = next((each for each in sentence.find(_OF_A_TOOL) if each.first == found.first), None)
    if attached and attached.tools:
        return attached.tools[0]
    is_beside_a_tool = "TOOL" in around and found.previous not in _BEFORE_AN_ATTRIBUTE
    if not (attached or is_beside_a_tool or found.previous in _BEFORE_A_TIME):
        return None
    first, after = found.segment
    if "TOOL" not in around and any(
        first <= each.first < after for each in sentence.find(_OF_A_CHECK)
    ):
        return sentence.context.vocabulary.file_checker
    if tool := found.tool_before:
        since = sentence.words[: found.first][::-1]
        return tool if _OTHER_PROGRAMS.isdisjoint(since[: since.index("TOOL")]) else None
    # "Six took 2 s" leaves out the noun.
    is_of_a_call = around & _OF_A_CALL or (
        found.lead == ["N", "took"] and sentence.context.lists_tools
    )
    if not is_of_a_call or not _OTHER_PROGRAMS.isdisjoint(sentence.words[: found.after]):
        return None
    return next(iter(sentence.tools), sentence.context.topic)


def _is_of_another_clock(found: Found) -> bool:
    rest = found.sentence.words[found.after : found.segment[1]]
    near = (*found.lead, *takewhile(lambda word: word not in _CIRCUMSTANCES, rest))
    return bool(found.around & _OTHER_PROGRAMS) or not _OTHER_CLOCKS.isdisjoint(near)


def _is_in_a_tally(found: Found, counts: Sequence[Statement]) -> bool:
    """As in "`check_file` 12 times, 2 to 3 s each"."""
    earlier = (each for each in counts if each.firm and each.end <= found["time"].start)
    return len(set(found.sentence.tools)) == 1 and any(
        count.tool and _TALLY.issuperset(found.words_since(count.end)) for count in earlier
    )


def _duration(found: Found, tool: str, firm: bool, total: bool = False) -> list[Statement]:
    time, around = found["time"], found.around
    sense = next((sense for sense, cues in _SENSES.items() if around & cues), None)
    if found.sentence.words[found.after : found.after + 2] == ["in", "all"]:
        sense = "sum"
    return state(
        found,
        "seconds",
        tool,
        firm,
        low=time.low,
        high=time.high,
        approximate=time.approximate,
        step=time.step,
        sense=sense,
        total=total,
    )
