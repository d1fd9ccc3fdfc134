"""Statements of how many calls did not come back green."""

from collections.abc import Iterator, Sequence

from agentkit.reports.claims.phrases import BE, BREAK, CALLS, USES, phrase, words
from agentkit.reports.claims.sentence import Found, Sentence
from agentkit.reports.claims.statement import Sense, Statement
from agentkit.reports.claims.vocabulary import runs_the_gate

_REJECTED = words("rejected rejection rejections red error errors diagnostics")
_REFUSED = words("refused refusal refusals")
_BROKEN = words("died killed crashed hung timed timeouts")
_GOOD = words("green passed succeeded accepted successful clean exit0")
_CUES = _REJECTED | _REFUSED | _BROKEN | _GOOD | words("failed failure failures failing errored")

_CAME = f"({BE} | came back | returned | went | said | reported | answered | ended)"
# "Failed to mention the line" is a complaint about an answer, not a failure.
_FAILED = f"""({_CAME}? (failed (?! to) | rejected | refused | red | errored | died | killed
    | crashed | hung | timed out | with (an | type)? (error | errors) diagnostics?))"""
_FAILURES = "(failures | failure | rejections | rejection | refusals | refusal | timeouts)"
_PASSED = f"({_CAME}? (green | passed | succeeded | accepted | successful | clean | exit0))"
_OF_ALL = """((of | out of) ((the | its | those | these | my | our)? (<among> N)
    | the | its | them | those | these | which))"""
_OF_TOOL = f"((<tool> TOOL) {USES}? | (<noun> {CALLS} | checks) ((to | of) (<target> TOOL))?)"
_COUNT = "(<only> only | just)? (<count> N)"
_ENDS = (
    f"(?= {BREAK} | and | on | with | for | at | because | over | in | as | after | before | by)"
)

_COUNTED = (
    phrase(f"{_COUNT} {_OF_ALL}? {_OF_TOOL}? (, which)? {_FAILED} {_ENDS}"),
    phrase(f"{_COUNT} (failed | failing | rejected | refused | red) {_OF_TOOL}"),
    phrase(f"{_COUNT} (<tool> TOOL)? {_FAILURES}"),
    phrase(f"(<tool> TOOL) {_FAILED} {_COUNT} ({_OF_ALL}? (times | {CALLS}))"),
    phrase(f"(<tool> TOOL) {_FAILED} (in | on) {_COUNT} {_OF_ALL}? (times | {USES})"),
)
# Errors are diagnostics, of which one call may have many.
_ERRORS = phrase(f"{_COUNT} (type | scope | parse)? (errors | error) (?= {BREAK})")
_BY_CODE = phrase(
    f"(<tool> TOOL) {_FAILURES} WORD{{0,4}} : (<tally> (CODE | N | , | and | each | of){{2,60}})"
)
_AT_LEAST_ONE = phrase(f"(<tool> TOOL) {USES}? ((on | of) (WORD | CODE){{1,5}})? {_FAILED}")
_NONE = (
    phrase(f"(no | not N) {_OF_TOOL} ever? {_FAILED}"),
    phrase(f"none {_OF_ALL}? {_OF_TOOL}? {_FAILED} (?= {BREAK} | and | or)"),
    phrase(f"(<tool> TOOL) {BE}? never {_FAILED}"),
    phrase(
        f"(no | zero | without a | without any | without) (<tool> TOOL)? {_FAILURES} (?= {BREAK})"
    ),
    phrase(
        f"""(every | each | all of? the? (<among> N)? | (<both> both)) {_OF_TOOL}
            (answer | answers)? {_PASSED}"""
    ),
    phrase(f"(<tool> TOOL) {_PASSED} (every | each) time | (<target> TOOL) always {_PASSED}"),
    phrase(f"(all | (<both> both)) (of them | (<among> N))? {_PASSED} (?= {BREAK})"),
)


def failure_statements(sentence: Sentence, counts: Sequence[Statement]) -> Iterator[Statement]:
    """`counts` are the sentence's counts of calls, which a bare "3 rejected" refers back to."""
    if _CUES.isdisjoint(sentence.has):
        return
    taken: set[int] = set()
    for patterns, read in (
        (_NONE, _none_failed),
        (_COUNTED if "N" in sentence.has else (), _some_failed),
        ((_ERRORS,) if counts else (), _errors_in_tally),
        ((_BY_CODE,) if "CODE" in sentence.has else (), _sum_by_code),
        ((_AT_LEAST_ONE,) if sentence.tools else (), _one_failed),
    ):
        for found in (found for pattern in patterns for found in sentence.find(pattern)):
            if taken.isdisjoint(range(found.first, found.after)):
                taken.update(range(found.first, found.after))
                yield from read(sentence, found, counts)


def _subject(
    sentence: Sentence, found: Found, counts: Sequence[Statement]
) -> tuple[str | None, bool] | None:
    """The tool that the match speaks of, and whether that is certain. None if not of calls."""
    if named := found.tools("tool") or found.tools("target"):
        return named[0], True
    start = sentence.tokens[found.first].start
    counted = max(
        (each for each in counts if each.start < start), key=lambda each: each.start, default=None
    )
    if noun := found.one("noun"):
        if tool := sentence.tool_before(found.first):
            return tool, sentence.tools == [tool] and noun.word != "checks"
        if noun.word == "checks":
            checker = sentence.context.vocabulary.file_checker
            return (checker, False) if checker and "among" in found.groups else None
        return sentence.context.topic, sentence.context.topic is None and not sentence.tools
    if counted and sentence.word(found.first - 1) in (
        ",",
        ":",
        ";",
        "OPEN",
        "and",
        "with",
        "but",
        "which",
    ):
        # Another noun in between ("on 12 modules, 3 failed") may be what is counted.
        between = [
            each.word for each in sentence.tokens[: found.first] if each.start >= counted.end
        ]
        is_near = _TALLY.issuperset(between) and len(set(sentence.tools)) <= 1
        return counted.tool, counted.firm and is_near
    return None


_TALLY = _CUES | words(", : ; OPEN N TIME each and with but of which them were was")


def _sense(sentence: Sentence, found: Found) -> Sense:
    said = sentence.words[found.first : found.after]
    if not _REFUSED.isdisjoint(said):
        return "refused"
    return "failed" if _REJECTED.isdisjoint(said) else "rejected"


def _some_failed(sentence: Sentence, found: Found, counts: Sequence[Statement]) -> list[Statement]:
    if (subject := _subject(sentence, found, counts)) is None:
        return []
    count = found.groups["count"][0]
    # "One call died" tells of that call, and leaves the others open.
    is_anecdote = count.high == 1 and not {"among", "only"} & found.groups.keys() and not counts
    is_whole = "only" in found.groups and _BROKEN.isdisjoint(
        sentence.words[found.first : found.after]
    )
    return sentence.state(
        found,
        "failures",
        *subject,
        low=count.low,
        high=None if is_anecdote else count.high,
        approximate=count.approximate,
        sense=_sense(sentence, found),
        total=is_whole and sentence.covers_the_session(found),
    )


def _errors_in_tally(
    sentence: Sentence, found: Found, counts: Sequence[Statement]
) -> list[Statement]:
    subject, count = _subject(sentence, found, counts), found.groups["count"][0]
    if subject is None or _GOOD.isdisjoint(sentence.has):
        return []
    return sentence.state(
        found, "failures", subject[0], False, low=count.low, high=count.high, sense="rejected"
    )


def _sum_by_code(sentence: Sentence, found: Found, counts: Sequence[Statement]) -> list[Statement]:
    total, each = 0.0, 0.0
    tally = found.groups["tally"]
    for token, following in zip(tally, [*tally[1:], None], strict=True):
        if token.word == "N" and following and following.word == "each":
            each = token.low
        else:
            total += token.low if token.word == "N" else each * (token.word == "CODE")
    if not total:
        return []
    tool, sense = found.tools("tool")[0], _sense(sentence, found)
    return sentence.state(found, "failures", tool, False, low=total, high=total, sense=sense)


def _one_failed(sentence: Sentence, found: Found, counts: Sequence[Statement]) -> list[Statement]:
    tool = found.tools("tool")[0]
    said = sentence.words[found.first : found.after]
    opening = sentence.words[sentence.segment(found.first, found.after)[0] : found.first]
    is_general = (
        "is" in said
        or "are" in said
        or not {"when", "whenever", "any", "every"}.isdisjoint(opening)
    )
    if is_general or (runs_the_gate(tool) and said[-1] in ("failed", "red")):
        return []
    # In "the file that I gave `check_file` failed", something else is the subject.
    is_subject = len(opening) <= 3 and {
        "to",
        "with",
        "by",
        "of",
        "for",
        "from",
        "after",
        "before",
        "that",
    }.isdisjoint(opening)
    firm = is_subject and "on" not in said and "of" not in said and said[-1] != "hung"
    return sentence.state(
        found, "failures", tool, firm, low=1, high=None, sense=_sense(sentence, found)
    )


def _none_failed(sentence: Sentence, found: Found, counts: Sequence[Statement]) -> list[Statement]:
    said = sentence.words[found.first : found.after]
    subject = _subject(sentence, found, counts)
    # "None timed out" leaves every other kind of failure open.
    if (
        subject is None
        or not _BROKEN.isdisjoint(said)
        or (subject[0] and runs_the_gate(subject[0]) and "both" in said)
    ):
        return []
    tool, firm = subject
    among = 2 if "both" in found.groups else (stated := found.one("among")) and stated.low
    refers_back = not {"tool", "target", "noun"} & found.groups.keys()
    if refers_back and among is None:
        among = next(
            (each.low for each in counts if each.tool == tool and not each.approximate), None
        )
    # Beside "3 rejected", "none failed" means that the tool itself never broke.
    others = sentence.has.difference(said)
    firm = (
        firm
        and (_REJECTED | _REFUSED).isdisjoint(others)
        and {"eventually", "end", "finally"}.isdisjoint(others)
    )
    is_whole = sentence.covers_the_session(found)
    return sentence.state(
        found,
        "failures",
        tool,
        firm and (is_whole or among is not None),
        low=0,
        high=0,
        sense=_sense(sentence, found),
        among=among,
        total=is_whole and among is None and not refers_back,
    )
