"""The statements in a block of prose."""

import re
from dataclasses import replace

from agentkit.reports.claims.counts import count_statements
from agentkit.reports.claims.disuse import disuse_statements
from agentkit.reports.claims.durations import duration_statements
from agentkit.reports.claims.figures import figures_of
from agentkit.reports.claims.gate import gate_statements
from agentkit.reports.claims.idioms import in_plain_words
from agentkit.reports.claims.lexing import tokenize
from agentkit.reports.claims.outcomes import verdict_statements
from agentkit.reports.claims.scope import note_turns
from agentkit.reports.claims.sentence import Context, Sentence
from agentkit.reports.claims.statement import Statement
from agentkit.reports.claims.subjects import last_subject
from agentkit.reports.facts.matching import fact_statements, name_statements

MAX_SENTENCE_CHARACTERS = 2000

_SENTENCE = re.compile(
    r"""(?>(?: [^.!?`"“]++ | `[^`]*+` | "[^"]{0,400}+" | “[^”]{0,400}+” | [`"“] | [.!?](?=[^\s)])
          | (?:(?<=\be\.g)|(?<=\bi\.e)|(?<=\bvs)|(?<=\bcf)|(?<=\bapprox)|(?<=\bca))\. )+)""",
    re.VERBOSE | re.IGNORECASE,
)


def prose_statements(text: str, context: Context) -> list[Statement]:
    """In the order of the text. Reading it brings `context` up to date."""
    statements: list[Statement] = []
    for match in _SENTENCE.finditer(text):
        if text.startswith("?", match.end()):
            continue
        # Reading takes more than linear time, so a very long sentence goes in pieces.
        for start in range(match.start(), match.end(), MAX_SENTENCE_CHARACTERS):
            end = min(start + MAX_SENTENCE_CHARACTERS, match.end())
            sentence = Sentence(tokenize(text, start, end, context.vocabulary), context)
            found, is_cut = sentence_statements(sentence), end - start < len(match[0])
            statements += [replace(each, firm=False) for each in found] if is_cut else found
            context.topic = sentence.tools[-1] if sentence.tools else context.topic
            context.subject = last_subject(sentence) or context.subject
        note_turns(match[0].lower(), context)
    return statements


def sentence_statements(sentence: Sentence) -> list[Statement]:
    sentence = in_plain_words(sentence)
    found: list[Statement] = []
    for figure in figures_of(sentence):
        is_a_time = figure.quantity.word == "TIME"
        of_calls = duration_statements(figure) if is_a_time else count_statements(figure, found)
        stated = of_calls or fact_statements(figure)
        is_disputed = figure.subject and figure.subject.has_rival
        found += [replace(each, firm=False) for each in stated] if is_disputed else stated
    counts = [each for each in found if each.kind == "calls" and each.role != "share"]
    found += verdict_statements(sentence, tuple(found))
    found += (*disuse_statements(sentence, counts), *gate_statements(sentence))
    return sorted((*found, *name_statements(sentence)), key=lambda each: each.start)
