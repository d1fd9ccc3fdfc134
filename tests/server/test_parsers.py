"""The server's readers of text, on generated input."""

import json
import re
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from agentkit.checkers.diagnostics import Diagnostic
from agentkit.drivers.agda.output import HOLES, unsolved_places
from agentkit.drivers.agda.profile import split_profile
from agentkit.drivers.agda.protocol import haskell_string
from agentkit.drivers.agda.source import Source, find_place
from agentkit.drivers.agda.splice import splice
from agentkit.drivers.agda.why_in_scope import parse_meanings
from agentkit.drivers.errors import Refusal
from agentkit.drivers.types import Place, Position, Span
from agentkit.server.tools.answers import describe_profile
from agentkit.server.tools.arguments import read_arguments
from agentkit.server.tools.diagnostics import describe_diagnostics
from agentkit.server.tools.registry import TOOLS

NUMBERS = st.integers(1, 99_999)
NAMES = st.text("abℕ_/≤.'-", min_size=1)
SPANS = st.builds(Span, *[st.builds(Position, NUMBERS, NUMBERS)] * 2)
PLACES = st.builds(Place, st.text("aé /-(.", max_size=20).map("/{}.agda".format), SPANS)
LINES = st.lists(st.sampled_from([*"ab𝔸 =(\n\r\f\u2028", "\r\n"])).map("".join)


def printed(place, dot):
    (line, column), (end_line, end_column) = place.span
    end = end_column if end_line == line else f"{end_line}{dot}{end_column}"
    return f"{place.file}:{line}{dot}{column}-{end}"


@given(st.lists(PLACES, min_size=1), st.sampled_from(".,"))
def test_places_are_read_in_either_notation(places, dot):
    assert find_place(printed(places[0], dot)) == places[0]
    listing = [f"  {printed(place, dot)}" for place in places]
    heading = "Unsolved interaction metas at the following locations:"
    found = unsolved_places([*listing, heading, *listing, "", "  /Other.agda:1,1-2"])
    assert found[HOLES] == sorted(set(places))


@given(st.lists(st.tuples(NAMES, PLACES)), st.sampled_from([" ", "\n      "]))
def test_each_meaning_of_a_name_is_found_with_its_definition(meanings, gap):
    message = "x is in scope as" + "".join(
        f"\n  * a defined name {name} brought into scope by\n    - the opening of M at"
        f"\n    - its definition at{gap}{printed(place, '.')}"
        for name, place in meanings
    )
    assert [(each.qualified, each.definition) for each in parse_meanings(message)] == meanings


@given(st.dictionaries(NAMES, st.integers(0, 10**7)))
def test_a_profile_is_ranked_whatever_its_order(times):
    table = [f"{name:20} {spent:,}ms ({spent:,}ms)" for name, spent in times.items()]
    rest, read = split_profile(["Checking M (/M.agda).", "Total 1,000ms ", *table])
    assert rest == ["Checking M (/M.agda)."]
    spent = [row["ms"] for row in describe_profile("internal", read)["rows"]]
    assert spent == sorted(times.values(), reverse=True)[:25]


@given(st.text())
def test_a_haskell_string_is_one_ascii_line_that_keeps_every_character(text):
    literal = haskell_string(text)
    assert re.fullmatch(r'"(?:[ !#-\[\]-~]|\\\d+\\&)*"', literal)
    assert re.sub(r"\\(\d+)\\&", lambda found: chr(int(found[1])), literal[1:-1]) == text


@given(st.sampled_from([b"", b"\xef\xbb\xbf", b"\xff"]), LINES, LINES, LINES.filter(str.strip))
def test_a_splice_changes_only_the_hole(opening, before, after, candidate):
    source = Source(opening + f"{before}{{!!}}{after}".encode())
    start = source.text.index("{!!}")
    trial = splice(source, Span(source.position(start), source.position(start + 4)), candidate)
    first, last = map(trial.source.offset, trial.span)
    assert trial.source.content.startswith(opening + before.encode())
    assert first == start and trial.source.text.endswith(after)
    assert not trial.source.text[last:].removesuffix(after).strip()
    term = "".join(trial.source.text[first:last].split())
    assert "".join(candidate.split()) in (term, term[1:-1])


def test_a_term_that_goes_on_past_a_comment_keeps_the_candidate_whole():
    for comment in ("-- twice", "{- twice -}"):
        source = Source(f"x = ?\n{comment}\n  * 2\n".encode())
        trial = splice(source, Span(source.position(4), source.position(5)), "1 + 1")
        assert trial.source.lines[0] == "x = (1 + 1)"


PHRASES = ["Not in scope", "Ambiguous name", "did you mean", " != ", "\nwhen ", "\n  ", "'x' "]


@given(st.lists(st.sampled_from(PHRASES) | st.text() | st.just("x" * 3000)).map("".join))
def test_any_message_is_described_briefly(message):
    diagnostic = Diagnostic(severity="error", message=message)
    (described,) = describe_diagnostics([diagnostic], 1)["diagnostics"]
    assert len(described["message"]) < 2100
    assert message.startswith(described["message"].partition("\n… (")[0])


VALUES = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.lists(st.none())
KEYS = st.sampled_from(["filePath", "line", "col", "expr", "timeoutSeconds"]) | st.text()


@given(st.sampled_from(sorted(TOOLS)), st.dictionaries(KEYS, VALUES))
def test_any_arguments_are_read_or_refused(tool, arguments):
    shape = TOOLS[tool].shape
    with suppress(Refusal):
        assert isinstance(read_arguments(tool, shape, json.loads(json.dumps(arguments))), shape)
