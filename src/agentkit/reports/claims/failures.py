"""Statements of how many calls did not come back green."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentkit.reports.claims.assertion import state
from agentkit.reports.claims.phrases import BE, BREAK, CALLS, USES, phrase, words
from agentkit.reports.claims.scope import covers_the_session
from agentkit.reports.claims.sentence import Found, Sentence
from agentkit.reports.claims.statement import Sense, Statement
from agentkit.reports.claims.vocabulary import runs_the_gate

_REJECTED = words("rejected rejection rejections red error errors diagnostics")
_REFUSED = words("refused refusal refusals")
_BROKEN = words("died killed crashed hung timed timeout timeouts")
_GOOD = words("green passed succeeded accepted successful clean exit0")
_CUES = _REJECTED | _REFUSED | _BROKEN | _GOOD | words("failed failure failures failing errored")
_JOINS = words(", : ; OPEN and with but which")
_TALLY = _CUES | _JOINS | words("N TIME each of them were was ok passing")
_IN_THE_END = words("eventually end finally final last")

_CAME = f"({BE} | came back | returned | went | said | reported | answered | ended)"
# "Failed to mention the line" is a complaint about an answer, not a failure.
_FAILED = f"""({_CAME}? (failed (?! to | me | us) | rejected | refused | red | errored | died
    | killed | crashed | hung | timed out
    | with ((an | type)? (error | errors) diagnostics? | diagnostics))
    | returned (an error | errors) | {BE} type errors | hit (the | a | its) timeout)"""
_FAILURES = "(failures | failure | rejections | rejection | refusals | refusal | timeouts)"
_PASSED = f"({_CAME}? (green | passed | succeeded | accepted | successful | clean | exit0))"
_OF_ALL = """((of | out of) ((the | its | those | these | my | our)? (<among> N)
    | the | its | them | those | these | which))"""
_OF_TOOL = f"(TOOL {USES}? | (<noun> {CALLS} | checks) ((to | of) TOOL)?)"
_COUNT = "(<only> only | just)? (<count> N)"
_ENDS = f"""(?= {BREAK} | and | on | with | for | at | because | over | in | as | after | before
    | by | during)"""

_NONE = (
    phrase(f"(no | not N) {_OF_TOOL} ever? {_FAILED}"),
    phrase(f"none {_OF_ALL}? {_OF_TOOL}? {_FAILED} (?= {BREAK} | and | or)"),
    phrase(f"TOOL ({BE}? never {_FAILED} | {_PASSED} (every | each) time | always {_PASSED})"),
    phrase(f"TOOL {_PASSED} (on | in) (all the? (<among> N)? | every) {USES}"),
    phrase(f"(no | without (a | any)?) TOOL? {_FAILURES} (?= {BREAK})"),
    phrase(f"(every | each | all of? the? (<among> N)? | both) {_OF_TOOL} answer? {_PASSED}"),
    phrase(f"(all | both) (of them | (<among> N))? {_PASSED} (?= {BREAK})"),
)
_COUNTED = (
    phrase(f"{_COUNT} {_OF_ALL}? {_OF_TOOL}? (, which)? ({_FAILED} | failing) {_ENDS}"),
    phrase(
        f"{_COUNT} ((failed | failing | rejected | refused | red) {_OF_TOOL} | TOOL? {_FAILURES})"
    ),
    phrase(
        f"TOOL {_FAILED} (in | on)? {_COUNT} {_OF_ALL}? (times | {USES} | candidates | attempts)"
    ),
)
_HAD = phrase(f"TOOL (had | saw | gave | produced) {_COUNT} {_FAILURES}")
_BOTH = phrase(f"both {_OF_TOOL}? {_FAILED} {_ENDS}")
# Errors are diagnostics, of which one call may have many.
_ERRORS = phrase(f"{_COUNT} (type | scope | parse)? (errors | error) (?= {BREAK})")
_BY_CODE = phrase(
    f"TOOL {_FAILURES} WORD{{0,4}} : (<tally> (CODE | N | , | and | each | of){{2,60}})"
)
_AT_LEAST_ONE = phrase(f"TOOL {USES}? (<where> (on | of) (WORD | CODE){{1,5}})? {_FAILED}")


class _Subject(NamedTuple):
    tool: str | None
    is_certain: bool


def failure_statements(sentence: Sentence, counts: Sequence[Statement]) -> Iterator[Statement]:
    """`counts` are the sentence's counts of calls, which a bare "3 rejected" refers back to."""
    if _CUES.isdisjoint(sentence.has):
        return
    taken: set[int] = set()
    for patterns, read in (
        (_NONE, _none_failed),
        ((_HAD, *_COUNTED) if "N" in sentence.has else (), _some_failed),
        ((_BOTH,) if "both" in sentence.has else (), _both_failed),
        ((_ERRORS,) if counts else (), _errors_in_a_tally),
        ((_BY_CODE,) if "CODE" in sentence.has else (), _sum_by_code),
        ((_AT_LEAST_ONE,) if sentence.tools else (), _one_failed),
    ):
        for found in sentence.find(*patterns):
            if taken.isdisjoint(places := range(found.first, found.after)):
                taken.update(places)
                if subject := _subject(found, counts):
                    yield from read(found, subject, counts)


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
    if not earlier or found.previous not in _JOINS:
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


def _both_failed(found: Found, subject: _Subject, counts: Sequence[Statement]) -> list[Statement]:
    # After two tools, "both" is one call of each.
    if len(set(found.sentence.tools)) > 1 and not found.tools:
        return []
    return state(found, "failures", *subject, low=2, high=2, sense=_sense(found))


def _errors_in_a_tally(
    found: Found, subject: _Subject, counts: Sequence[Statement]
) -> list[Statement]:
    if _GOOD.isdisjoint(found.sentence.has):
        return []
    low, high = found["count"].low, found["count"].high
    return state(found, "failures", subject.tool, False, low=low, high=high, sense="rejected")


def _sum_by_code(found: Found, subject: _Subject, counts: Sequence[Statement]) -> list[Statement]:
    """ "`A` 4, `B` 3, and one each of `C` and `D`" makes 9."""
    total, for_each = 0.0, 0.0
    tally = found.groups["tally"]
    for token, following in zip(tally, [*tally[1:], tally[-1]], strict=True):
        if token.word == "N" and following.word == "each":
            for_each = token.low
        elif token.word in ("N", "CODE"):
            total += token.low if token.word == "N" else for_each
    fields = {"low": total, "high": total, "sense": _sense(found)}
    return state(found, "failures", subject.tool, False, **fields) if total else []


def _one_failed(found: Found, subject: _Subject, counts: Sequence[Statement]) -> list[Statement]:
    is_a_rule = not {"is", "are", "when", "whenever", "any"}.isdisjoint([*found.lead, *found.words])
    is_of_the_gate = runs_the_gate(subject.tool or "") and found.words[-1] in ("failed", "red")
    if is_a_rule or is_of_the_gate:
        return []
    # A call that seemed to hang may have been answered in the end.
    firm = "where" not in found and "hung" not in found.words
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
