"""Statements of how long calls took."""

from collections.abc import Iterator, Sequence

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
        (took | cost | lasted | averaged | needed | ran for | was
        | {_ENDED} (green | red)? (in | after))
        {_ADVERB} (<time> TIME)"""
)
_TIME = phrase("(<time> TIME)")
_STANDS_ALONE = phrase(f"TIME (?= {BREAK} | each | per | apiece | a (call | check))")

_BEFORE_A_TIME = words(
    "END , : OPEN and took taking takes cost costs costing lasted averaged averaging in after at "
    "of is was were to each ranged ranging waited median mean average typically usually longest "
    "slowest responded answered returned replied finished stayed"
)
# After a duration, one of these makes it a difference or a point in time.
_AFTER_ANOTHER_TIME = words("longer more less faster slower later earlier ago apart into")
_OTHER_PROGRAMS = words("gate gate's MAKE shell agda command cli command-line profile profiler")
# Beside one of these, a duration is of something other than a call.
_OTHER_CLOCKS = _OTHER_PROGRAMS | words(
    "load loading loads startup start-up timeout limit cap deadline budget profiling cpu session "
    "build rebuild ci editing reading writing thinking waiting hand idle default deserialization by"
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
        if whole and whole.previous == "no":
            yield from _ceiling(whole.widened(before=1))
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
    return is_on_something and found.next != "of" and not (is_plural and found.lead[0] != "the")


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
    if found.previous not in _BEFORE_A_TIME or is_of_other_code or around & _OTHER_CLOCKS:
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
