"""Statements of how many calls did not come back green."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from agentkit.reports.claims.assertion import state
from agentkit.reports.claims.phrases import ANSWERS, BE, BREAK, CALLS, USES, WHOSE, phrase, words
from agentkit.reports.claims.scope import covers_the_session
from agentkit.reports.claims.sentence import Found, Sentence
from agentkit.reports.claims.statement import Sense, Statement
from agentkit.reports.claims.tokens import Token
from agentkit.reports.claims.vocabulary import runs_the_gate

_REJECTED = words("rejected rejection rejections red error errors diagnostics")
_REFUSED = words("refused refusal refusals")
_BROKEN = words("died killed crashed hung timed timeout timeouts")
_GOOD = words("green passed succeeded accepted successful success clean exit0 passing")
_CUES = (
    _REJECTED
    | _REFUSED
    | _BROKEN
    | _GOOD
    | words("failed failure failures failing errored mismatches")
)
_JOINS = words(", : ; OPEN and with but which")
_TALLY = _CUES | _JOINS | words("N TIME each of them were was passes")
_GATE_VERDICTS = words("failed red errored died crashed pass succeed")
_WHOSE = words("the its my our those these")
_AFTER_A_FAILURE = words(
    "END , ; : OPEN CLOSE DASH and on for with because since after at in by when over out the my it"
)
_IN_THE_END = words("eventually end finally final last")

_CAME = f"""({BE} | came back | returned | went | said | reported | answered | ended
    | carried | gave | had | showed | came back with)"""
# "Failed to mention the line" is a complaint about an answer, not a failure.
_FAILED = f"""({_CAME}? (failed (?! to | me | us) | rejected | refused | red | errored | died
    | killed | crashed | hung | timed out | did not (pass | succeed | check) | not accepted
    | with ((an | type)? (error | errors) diagnostics? | diagnostics))
    | returned (an error | errors) | {BE} (type errors | failures | rejections)
    | hit (the | a | its) timeout)"""
_FAILURES = "(failures | failure | rejections | rejection | refusals | refusal | timeouts)"
_PASSED = f"""({_CAME}? (green | passed | succeeded | accepted | successful | clean | exit0
    | success | passing))"""
_OF_ALL = f"((of | out of) ({WHOSE}? (<among> N) | {WHOSE} | them | which))"
_OF_TOOL = f"(TOOL ({USES} | {ANSWERS})? | (<noun> {CALLS} | checks) ((to | of) TOOL)?)"
_COUNT = "(<only> only | just)? (<count> N)"
_ENDS = f"""(?= {BREAK} | and | on | with | for | at | because | over | in | as | after | before
    | by | during | the | when | while | due | since | from | but | outright | first | out)"""

_NONE = (
    phrase(f"(no | not N) {_OF_TOOL} ever? {_FAILED}"),
    phrase(f"(no | not N) (failed | failing | rejected | red) {_OF_TOOL}"),
    phrase(f"none {_OF_ALL}? {_OF_TOOL}? {_FAILED} (?= {BREAK} | and | or)"),
    phrase(f"TOOL ({BE}? never {_FAILED} | {_PASSED} (every | each) time | always {_PASSED})"),
    phrase(f"TOOL {_PASSED} (on | in) (all the? (<among> N)? | every) {USES}"),
    phrase(f"(no | without (a | any)?) TOOL? {_FAILURES} (?= {BREAK})"),
    phrase(
        f"""((every | each) (N? of {WHOSE})? | all of? {WHOSE}? (<among> N)? | both)
            {_OF_TOOL} {_PASSED}"""
    ),
    phrase(f"(all | both) (of them | (<among> N))? {_PASSED} (?= {BREAK})"),
    phrase(f"{_PASSED} (every | each) time (?= {BREAK})"),
)
_AFFIRMED = "((?! not | never) WORD)"
_ALWAYS = "(all the? N? (times | calls) | (every | each) (time | call) | throughout | both times)"
_SEEM_GREEN = (
    phrase(f"(every | each | all | both) WORD{{0,2}} N? TOOL {_AFFIRMED}{{1,4}} {_PASSED}"),
    phrase(f"TOOL {_AFFIRMED}{{0,3}} {_PASSED} WORD{{0,2}} {_ALWAYS}"),
)
_COUNTED = (
    phrase(f"{_COUNT} {_OF_ALL}? {_OF_TOOL}? (, which)? ({_FAILED} | failing) {_ENDS}"),
    phrase(
        f"{_COUNT} ((failed | failing | rejected | refused | red) {_OF_TOOL} | TOOL? {_FAILURES})"
    ),
    phrase(f"TOOL {_FAILED} (in | on)? {_COUNT} {_OF_ALL}? (times | {USES})"),
)
# The count and the failure are in one sentence, with other words between them.
_NEARBY = (
    phrase(f"TOOL {_FAILED} (WORD | CODE){{0,8}} {_COUNT} ({_OF_ALL} (times | {USES}) | times)"),
    phrase(f"{_COUNT} {_OF_ALL} {_OF_TOOL} (WORD | CODE | ,){{0,6}} {_FAILED}"),
    phrase(f"{_COUNT} times ,? TOOL {_FAILED}"),
    phrase(f"{_FAILED} (on | in | for)? {_COUNT} (of (them | those | these) | times | {USES})"),
    phrase(
        f"{_COUNT} {_OF_ALL}? ((?! times | {USES} | and) WORD){{1,3}} ({_FAILED} | {_FAILURES})"
    ),
)
_THE_REST = phrase(f"{_COUNT} (did | was | were)? not (?= {BREAK})")
_AMONG = phrase(f"{_COUNT} {_FAILURES} (among | in | out of | across) {WHOSE}? N? TOOL {USES}")
_OF_THEM = phrase(f"{_FAILED} (on | in) {_COUNT} of them (?= {BREAK})")
_HAD = phrase(f"TOOL (had | saw | gave | produced) {_COUNT} {_FAILURES}")
_BOTH = phrase(f"both {_OF_TOOL}? {_FAILED} {_ENDS}")
# Errors are diagnostics, of which one call may have many.
_ERRORS = phrase(
    f"{_COUNT} (WORD | CODE)? (errors | error | mismatches) (?= {BREAK} | among | and)"
)
_BY_CODE = phrase(
    f"""(TOOL (WORD{{0,2}} ({_FAILURES} | errors) | {_FAILED})
        | ({_FAILURES} WORD | {_FAILED}) TOOL) ,? WORD{{0,6}} (: | OPEN)?
        (<tally> (CODE | N)
            (CODE | N | , | and | plus | each | apiece | of | x | times | OPEN | CLOSE){{3,80}})"""
)
_AT_LEAST_ONE = (
    phrase(f"TOOL {USES}? (<where> (on | of | for | with) (WORD | CODE){{1,5}})? {_FAILED}"),
    phrase(f"(N | a) TOOL {USES}? (<where> WORD{{1,3}} (a | an | the) (timeout | crash | error))"),
    phrase(f"(<where> refused | rejected | killed) ({WHOSE} | a | N) WORD? TOOL"),
    phrase(f"TOOL {USES}? (<where> (WORD | TIME | ,){{1,6}} (and | before it | then)) {_FAILED}"),
)


class _Subject(NamedTuple):
    tool: str | None
    is_certain: bool


def failure_statements(sentence: Sentence, counts: Sequence[Statement]) -> Iterator[Statement]:
    """`counts` are the sentence's counts of calls, which a bare "3 rejected" refers back to."""
    if _CUES.isdisjoint(sentence.has) and "not" not in sentence.has:
        return
    taken: set[int] = set()
    tallied: set[str | None] = set()
    for patterns, read in (
        (_NONE, _none_failed),
        ((_BY_CODE,) if "CODE" in sentence.has else (), _sum_by_code),
        ((_AMONG,) if "N" in sentence.has else (), _some_may_have_failed),
        ((_HAD, _OF_THEM, *_COUNTED) if "N" in sentence.has else (), _some_failed),
        (_NEARBY if "N" in sentence.has else (), _some_may_have_failed),
        (_SEEM_GREEN if sentence.tools else (), _none_may_have_failed),
        ((_BOTH,) if "both" in sentence.has else (), _both_failed),
        ((_ERRORS, _THE_REST) if counts else (), _errors_in_a_tally),
        (_AT_LEAST_ONE if sentence.tools else (), _one_failed),
    ):
        for found in sentence.find(*patterns):
            if taken.isdisjoint(places := range(found.first, found.after)):
                taken.update(places)
                subject = _subject(found, counts)
                # "It stumbled, and three calls failed" tells of no further failure.
                if subject and not (read is _one_failed and subject.tool in tallied):
                    statements = read(found, subject, counts)
                    tallied.update(each.tool for each in statements if each.low)
                    yield from statements


def _subject(found: Found, counts: Sequence[Statement]) -> _Subject | None:
    """The tool that the match speaks of. None if it does not speak of calls at all."""
    sentence, context = found.sentence, found.sentence.context
    if found.tools:
        return _Subject(found.tools[0], True)
    if "noun" in found:
        are_checks = found["noun"].word == "checks"
        if tool := found.tool_before:
            return _Subject(tool, sentence.tools == [tool] and not are_checks)
        if are_checks:
            checker = context.vocabulary.file_checker
            return _Subject(checker, False) if checker else None
        is_plain = context.topic is None and (context.lists_tools or "among" in found)
        return _Subject(context.topic, is_plain and not sentence.tools)
    earlier = [each for each in counts if each.start < found.tokens[0].start]
    if not earlier or found.previous not in _JOINS | {"it"}:
        return None
    count = max(earlier, key=lambda each: each.start)
    # Another noun in between ("on 12 modules, 3 failed") may be what is counted.
    is_near = _TALLY.issuperset(found.words_since(count.end)) and len(set(sentence.tools)) <= 1
    return _Subject(count.tool, count.firm and is_near)


def _sense(found: Found) -> Sense:
    if not _REFUSED.isdisjoint(found.words):
        return "refused"
    return "failed" if _REJECTED.isdisjoint(found.words) else "rejected"


def _some_failed(found: Found, subject: _Subject, counts: Sequence[Statement]) -> list[Statement]:
    count = found["count"]
    # "Zero timeouts" leaves every other kind of failure open, and "two timeouts are…" is a rule.
    if (count.high == 0 and _BROKEN.intersection(found.words)) or found.next in ("is", "are"):
        return []
    # In "most of the 12 calls failed", the 12 are all of them.
    if found.previous in _WHOSE and found.sentence.word(found.first - 2) == "of":
        count = _part_of(count, found.sentence.word(found.first - 3))
    # "One call died" tells of that call, and leaves the others open.
    is_tallied = "among" in found or "only" in found or "times" in found.words or bool(counts)
    is_anecdote = count.high == 1 and not is_tallied
    is_whole = ("only" in found or count.high == 0) and _BROKEN.isdisjoint(found.words)
    return state(
        found,
        "failures",
        *subject,
        low=count.low,
        high=None if is_anecdote else count.high,
        approximate=count.approximate,
        sense=_sense(found),
        total=is_whole and covers_the_session(found),
    )


def _part_of(whole: Token, share: str) -> Token:
    if share == "half":
        return replace(whole, low=whole.low // 2, high=-(-whole.low // 2))
    return whole if share in ("all", "each") else replace(whole, low=1, high=None)


def _some_may_have_failed(
    found: Found, subject: _Subject, counts: Sequence[Statement]
) -> list[Statement]:
    return _some_failed(found, subject._replace(is_certain=False), counts)


def _none_may_have_failed(
    found: Found, subject: _Subject, counts: Sequence[Statement]
) -> list[Statement]:
    return _none_failed(found, subject._replace(is_certain=False), counts)


def _both_failed(found: Found, subject: _Subject, counts: Sequence[Statement]) -> list[Statement]:
    # After two tools, "both" is one call of each.
    if len(set(found.sentence.tools)) > 1 and not found.tools:
        return []
    return state(found, "failures", *subject, low=2, high=2, sense=_sense(found))


def _errors_in_a_tally(
    found: Found, subject: _Subject, counts: Sequence[Statement]
) -> list[Statement]:
    is_a_tally = found.sentence.words.count("N") > 2 or found.next == "among"
    if _GOOD.isdisjoint(found.sentence.has) and not is_a_tally:
        return []
    low, high = found["count"].low, found["count"].high
    # In "7 calls (4 accepted, 3 errors)" the parts add up, so the errors are calls.
    whole, *parts = (token.low for token in found.sentence.tokens if token.word == "N")
    firm = subject.is_certain and len(parts) > 1 and whole == sum(parts) == counts[0].low
    return state(found, "failures", subject.tool, firm, low=low, high=high, sense="rejected")


def _sum_by_code(found: Found, subject: _Subject, counts: Sequence[Statement]) -> list[Statement]:
    """ "`A` 4, `B` 3, and one each of `C` and `D`" makes 9."""
    total, for_each = 0.0, 0.0
    tally = found.groups["tally"]
    for token, following in zip(tally, [*tally[1:], tally[-1]], strict=True):
        if token.word == "N" and following.word in ("each", "apiece"):
            for_each = token.low
        elif token.word in ("N", "CODE"):
            total += token.low if token.word == "N" else for_each
    fields = {"low": total, "high": total, "sense": _sense(found)}
    return state(found, "failures", subject.tool, False, **fields) if total else []


def _one_failed(found: Found, subject: _Subject, counts: Sequence[Statement]) -> list[Statement]:
    is_a_rule = not {"is", "are", "when", "whenever", "any"}.isdisjoint([*found.lead, *found.words])
    is_of_the_gate = runs_the_gate(subject.tool or "") and found.words[-1] in _GATE_VERDICTS
    if is_a_rule or is_of_the_gate:
        return []
    # A call that seemed to hang may have been answered in the end.
    firm = "where" not in found and "hung" not in found.words and found.next in _AFTER_A_FAILURE
    return state(found, "failures", subject.tool, firm, low=1, high=None, sense=_sense(found))


def _none_failed(found: Found, subject: _Subject, counts: Sequence[Statement]) -> list[Statement]:
    # "None timed out" leaves every other kind of failure open.
    if not _BROKEN.isdisjoint(found.words) or runs_the_gate(subject.tool or ""):
        return []
    refers_back = not found.tools and "noun" not in found
    among = found["among"].low if "among" in found else 2 if "both" in found.words else None
    if refers_back and among is None:
        stated = (each for each in counts if each.tool == subject.tool and not each.approximate)
        among = next((each.low for each in stated), None)
    # Beside "3 rejected", "none failed" means that the tool itself never broke.
    others = found.sentence.has.difference(found.words)
    is_plain = (_REJECTED | _REFUSED | _IN_THE_END).isdisjoint(others)
    is_whole = covers_the_session(found)
    return state(
        found,
        "failures",
        subject.tool,
        subject.is_certain and is_plain and (is_whole or among is not None),
        low=0,
        high=0,
        sense=_sense(found),
        among=among,
        total=is_whole and among is None and not refers_back,
    )
