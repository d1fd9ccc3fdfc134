"""The statements in a block of prose."""

import re
from collections.abc import Iterator

from agentkit.reports.claims.counts import count_statements
from agentkit.reports.claims.disuse import disuse_statements
from agentkit.reports.claims.durations import duration_statements
from agentkit.reports.claims.failures import failure_statements
from agentkit.reports.claims.gate import gate_statements
from agentkit.reports.claims.idioms import in_plain_words
from agentkit.reports.claims.lexing import tokenize
from agentkit.reports.claims.scope import note_turns
from agentkit.reports.claims.sentence import Context, Sentence
from agentkit.reports.claims.statement import Statement

MAX_SENTENCE_CHARACTERS = 2000

_SENTENCE = re.compile(
    r"""(?>(?: [^.!?`"“]++ | `[^`]*+` | "[^"]{0,400}+" | “[^”]{0,400}+” | [`"“] | [.!?](?=[^\s)])
          | (?:(?<=\be\.g)|(?<=\bi\.e)|(?<=\bvs)|(?<=\bcf)|(?<=\bapprox)|(?<=\bca))\. )+)""",
    re.VERBOSE | re.IGNORECASE,
)
# A sentence with none of these, and no tool's name, makes no claim. Most sentences have none.
_CUES = ("_", "call", "gate", "check", "tool", "server", "mcp", "none", "took", "build", "librar")


def prose_statements(text: str, context: Context) -> list[Statement]:
    """In the order of the text. Reading it brings `context` up to date."""
    statements: list[Statement] = []
    names = (*context.vocabulary.tools, *context.vocabulary.gate_commands)
    cues = (*_CUES, *(name.partition(" ")[0] for name in names if "_" not in name))
    for match in _SENTENCE.finditer(text):
        lowered = match[0].lower()
        is_readable = len(lowered) <= MAX_SENTENCE_CHARACTERS and not text.startswith(
            "?", match.end()
        )
        if is_readable and any(cue in lowered for cue in cues):
            sentence = Sentence(tokenize(text, *match.span(), context.vocabulary), context)
            found = _statements(in_plain_words(sentence))
            statements += sorted(found, key=lambda each: each.start)
            context.topic = sentence.tools[-1] if sentence.tools else context.topic
        note_turns(lowered, context)
    return statements


def _statements(sentence: Sentence) -> Iterator[Statement]:
    counts = count_statements(sentence)
    yield from counts
    yield from disuse_statements(sentence, counts)
    yield from failure_statements(sentence, counts)
    yield from duration_statements(sentence, counts)
    yield from gate_statements(sentence)
