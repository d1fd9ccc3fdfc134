"""Putting plain words for the many ways to say that a call failed, passed or never happened.

An idiom only suggests its plain word: "choked" may mean a poor answer as well as an error. So a
statement that rests on one is found, and is never contradicted.
"""

from agentkit.reports.claims.phrases import BE, BREAK, phrase
from agentkit.reports.claims.sentence import Sentence
from agentkit.reports.claims.tokens import Token

_ERROR = "(error | errors | exception | failure | failures | complaint | complaints | problems)"
_ENDED = "(returned | finished | completed | ended | ran | came back | answered | went through)"
_WHOLE = "(whole-library | whole-project | full-library | library-wide | project-wide | full)"
_PLAIN_WORDS = {
    "gate": f"{_WHOLE} (check | build) | (whole | entire) (library | project) (?= type-checks)",
    "failed": f"""choked | stumbled | tripped | bounced | aborted | unsuccessful
        | fell over | blew up | gave up | went wrong
        | broke (down | (?= {BREAK} | on | with | after | N)) | ran out of (memory | heap | time)
        | {BE} (cancelled | canceled | terminated | interrupted | oom-killed)
        | (threw | raised | hit | ended (in | with) | ran into | met | got) (a | an)?
            ((?! no) WORD)? {_ERROR}
        | did not (work | go through | return | finish) (?= {BREAK} | on | and | at | in)""",
    "rejected": """(reported | gave | produced | found | had | drew | showed | yielded | flagged)
            (a | an)? ((?! no) WORD | CODE)? (error | errors | diagnostics)
        | (returned | (came back | answered) (with | as))
            (diagnostics | (a | an)? (?! no | a | an | without) (WORD | CODE) (error | errors))
        | came back as (errors | an error) | turned (down | away) | declined
        | ill-typed | did not (type-check | typecheck)""",
    "passed": f"""{_ENDED} (successfully | cleanly | fine | ok | without (a | an | any)? {_ERROR})
        | type-checks (?= {BREAK}) | (wrapped up)? successfully | answered correctly
        | (gave | returned | reported | {_ENDED} with) (a? (green | clean | passing)
            (verdict | result | answer) | no {_ERROR})
        | went through (?= {BREAK} | in | on | at | and)
        | worked (?= {BREAK} | with | on | every | each)
        | (fine | okay | good | error-free) (?= {BREAK} | and | in)""",
    "unused": f"""{BE}? (left (alone | aside | out) | skipped (?! the | N | a) | avoided | bypassed
            | ignored | unnecessary | unneeded)
        | never came (up | into play) | played no part | had nothing to do""",
}
_IDIOM = phrase(" | ".join(f"(<{word}> {idioms})" for word, idioms in _PLAIN_WORDS.items()))


def in_plain_words(sentence: Sentence) -> Sentence:
    tokens = list(sentence.tokens)
    for found in reversed(list(sentence.find(_IDIOM))):
        (word,) = found.groups
        plain = Token(word, found.tokens[0].start, found.tokens[-1].end, is_idiom=word != "gate")
        tokens[found.first : found.after] = [plain]
    return sentence if tokens == sentence.tokens else Sentence(tokens, sentence.context)
