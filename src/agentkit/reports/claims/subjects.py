"""What a stretch of a sentence is about: a tool, the server, a kind of run, or something else."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from agentkit.reports.claims.phrases import words
from agentkit.reports.claims.sentence import Found, Sentence, Subject
from agentkit.reports.claims.vocabulary import runs_the_gate
from agentkit.reports.facts.listing import stem

_TURNS = words("and against than versus where instead")
_SERVER = words("server mcp agda-mcp lane")
_PROGRAMS = words("shell terminal command-line cli agda grep profile profiling ci script suite")


def subject_of(found: Found) -> Subject | None:
    """The nearest mention: in its segment, then earlier in its sentence, then in its section."""
    sentence, (first, after) = found.sentence, found.segment
    earlier = [at for at in _outside_brackets(sentence, found.first) if at < first]
    places = (*range(found.first, found.after), *range(found.first - 1, first - 1, -1))
    later = takewhile(lambda at: sentence.word(at) not in _TURNS, range(found.after, after))
    by_place = _mentions(sentence)
    mentions = [by_place[at] for at in (*places, *later, *earlier) if at in by_place]
    if not mentions:
        return sentence.context.subject
    nearest, second = mentions[0], mentions[:2][-1]
    # "`a`, through the server, twice" is about the tool.
    if nearest.kind != "other":
        return second if (nearest.kind, second.kind) == ("server", "tool") else nearest
    is_in_passing = (nearest.at or 0) < first
    if is_in_passing and found.around & {"call", "calls"}:
        return Subject("server", None, None, has_rival="calls" not in found.words)
    # "The gate, from the shell," is about the gate, and "`a` cost what `agda` does" about `a`.
    is_likened = not {"same", "what"}.isdisjoint(found.before)
    if second.is_of_calls if is_likened else second.kind == "gate":
        return second
    # The other program has a figure to itself only where nothing that leaves a run stands by.
    reach = found.within({";"})[0] if is_in_passing else first
    known = (each for each in mentions if each.kind != "other" and (each.at or 0) >= reach)
    return next((each._replace(has_rival=True) for each in known), nearest)


def is_the_gate(subject: Subject) -> bool:
    return subject.kind == "gate" or (subject.kind == "tool" and runs_the_gate(subject.name or ""))


def last_subject(sentence: Sentence) -> Subject | None:
    """What the next sentence is about, unless it says otherwise."""
    mentions = map(_mentions(sentence).get, _outside_brackets(sentence, len(sentence.words)))
    is_listing = sentence.context.lists_tools and sentence.tools
    passing = ("server", "other") if is_listing else ("server",)
    subject = next((each for each in mentions if each and each.kind not in passing), None)
    return subject and subject._replace(at=None)


def _outside_brackets(sentence: Sentence, before: int) -> Iterator[int]:
    """The earlier places, nearest first, without the brackets that have closed by then."""
    depth = 0
    for at in range(before - 1, -1, -1):
        depth = max(depth + (sentence.words[at] == "CLOSE") - (sentence.words[at] == "OPEN"), 0)
        if depth == 0:
            yield at


@lru_cache(maxsize=1)
def _mentions(sentence: Sentence) -> dict[int, Subject]:
    """By place. Kept, since each figure of the sentence asks."""
    return {at: each for at in range(len(sentence.words)) if (each := _mention(sentence, at))}


def _mention(sentence: Sentence, at: int) -> Subject | None:
    token, vocabulary = sentence.tokens[at], sentence.context.vocabulary
    if token.word == "TOOL":
        return Subject("tool", token.name, at)
    if token.word == "MAKE":
        return Subject("gate", None, at)
    if (run := vocabulary.runs.get(token.text)) and run.subjects:
        return Subject(run.kind, run.id, at)
    word = stem(token.text.lstrip("-").replace("=", " ").partition(" ")[0])
    kind = vocabulary.subjects.get(word) if token.word != "CODE" else None
    # "After a review" turns to no run.
    if kind and (kind == "gate" or sentence.word(at - 1) != "a"):
        return Subject(kind, None, at)
    if word in _SERVER:
        return Subject("server", None, at)
    is_command_line = word == "command" and sentence.word(at + 1).startswith("line")
    if is_command_line or (word in _PROGRAMS and sentence.word(at + 1) != "NUM"):
        return Subject("other", None, at)
    return None
