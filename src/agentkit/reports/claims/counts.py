"""Statements of how often a tool was called."""

from dataclasses import replace

from agentkit.reports.claims import count_phrases as forms
from agentkit.reports.claims.assertion import state
from agentkit.reports.claims.phrases import words
from agentkit.reports.claims.scope import covers_the_session
from agentkit.reports.claims.sentence import Found, Sentence
from agentkit.reports.claims.statement import Statement

_RATES = words("per each apiece every a")
_OUTCOMES = words(
    "failed failing rejected refused red errored died killed crashed timed hung green accepted "
    "passed successful succeeded error errors"
)
_SHARING = words(
    "TOOL N , out of the my our all session's calls tool mcp server accounted for made up took was "
    "were went to responsible represented contributed"
)
_ADDED = words("another additional further extra")
_DEFINITE = words("the all its of my our")
_IRREGULAR_PASTS = words("was were went ran took came gave found caught told said got did made")
_AFTER_A_TOLD_COUNT = words("on over across with and MARK")
_ORDINALS = words("in within first last next")
_NOT_THE_SERVER = words(
    "shell command command-line cli agda grep bash read edit api function recursive CODE NAME MAKE"
)
_NOT_A_COUNT = _NOT_THE_SERVER - {"CODE"} | {"not", "never"}


def count_statements(sentence: Sentence) -> list[Statement]:
    statements = _two_calls(sentence) if "both" in sentence.has else []
    if "N" not in sentence.has:
        return statements
    named = "TOOL" in sentence.has or "NAME" in sentence.has
    tallied = forms.TALLIED if sentence.context.lists_tools else ()
    # The order matters: a figure belongs to the first pattern that takes it.
    readers = (
        (forms.ROUNDS if named and sentence.words.count("N") > 1 else (), _sum_of_rounds),
        (forms.SHARES if named and _is_of_shares(sentence) else (), _share_of_all),
        (forms.SHARED_OUT if named and "each" in sentence.has else (), _of_each_tool),
        ((*forms.NAMED, *tallied) if named else (), _of_named_tool),
        (forms.REMOTE if named else (), _of_remote_tool),
        ((forms.ANECDOTE,) if named else (), _of_one_call),
        (
            (forms.OF_THE_SERVER,) if "server" in sentence.has else (),
            lambda found: _count(found, None),
        ),
        ((forms.UNNAMED,), _of_unnamed_tool),
    )
    taken: set[int] = set()
    for patterns, read in readers:
        for found in sentence.find(*patterns):
            groups = (found.groups.get(name, ()) for name in ("counts", "count", "whole"))
            figures = {token.start for group in groups for token in group}
            if taken.isdisjoint(figures):
                taken |= figures
                statements += read(found)
    return statements


def _two_calls(sentence: Sentence) -> list[Statement]:
    return [
        statement
        for found in sentence.find(forms.BOTH)
        if not _counts_an_outcome(found)
        for statement in state(found, "calls", found["tool"].name, False, low=2, high=2)
    ]


def _is_of_shares(sentence: Sentence) -> bool:
    """Beside a word like "failed", "3 of the 7 calls" are all of one tool."""
    return sentence.words.count("N") > 1 and _OUTCOMES.isdisjoint(sentence.has)


def _share_of_all(found: Found) -> list[Statement]:
    whole = replace(found, groups={"count": found.groups["whole"]})
    # "In 3 of its 7 calls" speaks of the tool's own.
    if "its" in found.words:
        return _count(whole, found["tool"].name)
    firm = _SHARING.issuperset(found.words)
    return _count(found, found["tool"].name, firm) + _count(whole, None, firm=False)


def _sum_of_rounds(found: Found) -> list[Statement]:
    total = sum(token.low for token in found.groups["counts"])
    tool = found["tool"].name if "tool" in found else found.tool_before
    return state(found, "calls", tool, False, low=total, high=total) if tool else []


def _of_each_tool(found: Found) -> list[Statement]:
    return [statement for tool in found.tools for statement in _count(found, tool)]


def _of_named_tool(found: Found) -> list[Statement]:
    if _counts_an_outcome(found) or found.sentence.words[: found.first][-2:] == ["all", "but"]:
        return []
    # In "`a` and `b` five times", the count may be of both together.
    sentence = found.sentence
    joins = (",", "and", "or")
    follows_a_tool = found.previous in joins and sentence.word(found.first - 2) == "TOOL"
    precedes_a_tool = found.next in joins[1:] and sentence.word(found.after + 1) == "TOOL"
    is_shared = (follows_a_tool and found.words[0] == "TOOL") or (
        precedes_a_tool and found.words[-1] == "TOOL"
    )
    is_doubtful = is_shared or _counts_its_deeds(found) or _opens_a_generality(found)
    firm = found["tool"].word == "TOOL" and not is_doubtful
    return _count(found, found["tool"].name, firm)


def _counts_its_deeds(found: Found) -> bool:
    """As in "`a` twice printed a warning", "`a` made 2 calls to git", "`a` was ten times…"."""
    said = found.words
    return (
        (said[-1] == "times" and _is_past(found.next))
        or (said[-1] == "requests" and said[0] == "TOOL" and found.next in ("for", "to"))
        or (said[0] == "TOOL" and said[1] in ("made", "issued", "executed", "fired", "hit"))
        or (said[0] == "TOOL" and said[-1] == "runs" and found.next == "of")
        or said == ["TOOL", "was", "N", "times"]
    )


def _opens_a_generality(found: Found) -> bool:
    """As "100 calls come to five minutes" does. What happened is told in the past tense."""
    is_subject = found.words[0] != "TOOL" and _DEFINITE.issuperset(found.lead)
    is_told = _is_past(found.next) or found.next in _AFTER_A_TOLD_COUNT
    return is_subject and not is_told and found.after < found.segment[1]


def _is_past(verb: str) -> bool:
    return verb.endswith("ed") or verb in _IRREGULAR_PASTS


def _of_remote_tool(found: Found) -> list[Statement]:
    tool = found["tool"].name if "tool" in found else found.tool_before
    counts_an_outcome = not _OUTCOMES.isdisjoint(found.words) and found.words.count("N") < 2
    if not tool or counts_an_outcome or not _NOT_A_COUNT.isdisjoint(found.words):
        return []
    return _count(found, tool, firm=False)


def _of_one_call(found: Found) -> list[Statement]:
    """ "One `get_goal` showed the hypothesis" says that there was such a call."""
    verb = found["verb"].word
    if (
        found["count"].high != 1
        or not _is_past(verb)
        or verb in _OUTCOMES
        or "TIME" in found.around
    ):
        return []
    return state(found.widened(after=-1), "calls", found["tool"].name, low=1, high=None)


def _counts_an_outcome(found: Found) -> bool:
    """As "two `check_file` calls failed" does, where "the two calls failed" counts both."""
    if found.words[-3:] == ["out", "of", "N"]:
        return False
    following = found.sentence.word(found.after + (found.next in ("was", "were")))
    said = found.words if found.previous in _DEFINITE else [*found.words, following]
    return not _OUTCOMES.isdisjoint(said)


def _of_unnamed_tool(found: Found) -> list[Statement]:
    """A count of "calls" or "checks", whose tool has to be inferred."""
    sentence, context, named = found.sentence, found.sentence.context, found.tool_before
    if found.previous == "its" and named:
        return _count(found, named)
    if not _NOT_THE_SERVER.isdisjoint(found.around) or _counts_an_outcome(found):
        return []
    if "server" in found or "sent" in found:
        return _count(found, None)
    if found["noun"].word not in ("calls", "checks") and not (named or "server" in found.lead):
        return []
    if found["noun"].word == "checks":
        tool = named or context.vocabulary.file_checker
        is_of_the_loop = found.previous in ("the", "all") or "server" in sentence.has
        return _count(found, tool, firm=False) if tool and is_of_the_loop else []
    if found.previous in _ORDINALS:
        return []
    # "One call of 14 s" singles one out.
    if found["count"].high == 1 and found.next == "of":
        return []
    if named and found.previous in (":", ",", "OPEN") and len(set(sentence.tools)) == 1:
        return _count(found, named, firm=found.previous != "," or "tail" in found)
    if sentence.tools:
        # "61 of the 74 calls", or a grand total after a list of tools.
        is_grand_total = "tail" in found or sentence.word(found.first - 3) == "N"
        return _count(found, None if is_grand_total else named, firm=False)
    # "Tool calls" may count the client's own tools too.
    if "any" in found or context.topic:
        return _count(found, None if "tail" in found else context.topic, firm=False)
    return _count(found, None, firm=covers_the_session(found))


def _count(found: Found, tool: str | None, firm: bool = True) -> list[Statement]:
    count = found["count"]
    if count.low % 1 or (count.high or 0) % 1:
        return []
    if found.next == "more":
        found = found.widened(after=1)
    # A rate ("up to 30 calls a day") and a rule ("is called twice") need not have been reached.
    spread = found.next in ("on", "for") and found.sentence.word(found.after + 1) in _RATES - {"a"}
    is_rate = found.next in _RATES or spread
    is_added = found.previous in _ADDED or "another" in found.words or found.next == "again"
    is_open = is_rate or is_added or "more" in found or found.words[-1] == "more"
    is_whole = "only" in found or "tail" in found or count.high == 0 or "only" in found.lead[-1:]
    return state(
        found,
        "calls",
        tool,
        firm and not is_rate and "is" not in found.words,
        low=count.low,
        high=None if is_open else count.high,
        approximate=count.approximate,
        total=is_whole and not is_open and covers_the_session(found),
    )
