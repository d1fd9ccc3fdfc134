"""Joining numbers with their ranges, units and hedges, so that each quantity is one token."""

from agentkit.reports.claims.phrases import words
from agentkit.reports.claims.tokens import Token

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: value for value, word in enumerate(_SMALL.split())}
NUMBER_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
NUMBER_WORDS |= {
    f"{tens}-{unit}": NUMBER_WORDS[tens] + NUMBER_WORDS[unit]
    for tens in _TENS.split()
    for unit in _SMALL.split()[1:10]
}
_MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 1000}
NUMBER_WORDS |= _MULTIPLES

_UNITS = {
    **dict.fromkeys(("ms", "msec", "millisecond", "milliseconds"), 0.001),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("min", "mins", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600.0),
}
# The longest first, so that "no more than" is not read as "more than".
_HEDGES = {
    **dict.fromkeys(("no more than", "not more than"), "upper"),
    **dict.fromkeys(("no fewer than", "no less than", "at least", "more than"), "lower"),
    **dict.fromkeys(("longer than", "upwards of", "well over", "just over"), "lower"),
    **dict.fromkeys(("at most", "less than", "fewer than", "up to", "well under"), "upper"),
    **dict.fromkeys(("close to", "just under", "something like"), "about"),
    **dict.fromkeys(("about", "around", "roughly", "approximately", "approx", "some"), "about"),
    **dict.fromkeys(("nearly", "almost", "circa"), "about"),
    **dict.fromkeys(("in excess of", "north of", "over", "above", "beyond"), "lower"),
    **dict.fromkeys(("exceeded", "exceeding", "topped", "past"), "lower"),
    **dict.fromkeys(("under", "below", "within", "inside", "inside of"), "upper"),
    "exactly": "",
    "precisely": "",
}
# After one of these, a number names something.
_NAMING = words(
    "line lines column columns issue request pr version agda lean adr step phase day round "
    "section chapter lemma theorem port number call attempt level"
)
_AFTER_A_LIST = {"", "CLOSE", ";", ",", "respectively"}


def gather_quantities(tokens: list[Token]) -> list[Token]:
    gathered: list[Token] = []
    at = 0
    while at < len(tokens):
        token = tokens[at]
        if token.word in ("a", "an", "half"):
            at = _spell_article(tokens, at)
            token = tokens[at]
        if token.word != "N":
            gathered.append(token)
            at += 1
            continue
        if gathered and gathered[-1].word in _NAMING and not token.name and token.step:
            token.word = "NUM" if _word(tokens, at + 1) not in _UNITS else "N"
        at = _absorb_following(tokens, at)
        if token.word == "TIME":
            _absorb_list(gathered, token)
            if _word(tokens, at) in _AFTER_A_LIST:
                _absorb_times(gathered, token)
        _absorb_hedge(gathered, token)
        gathered.append(token)
    return gathered


def _word(tokens: list[Token], at: int) -> str:
    return tokens[at].word if at < len(tokens) else ""


def _spell_article(tokens: list[Token], at: int) -> int:
    """Turns "a single", "a dozen", "a minute" and "half a second" to numbers. Gives their place."""
    token, following = tokens[at], _word(tokens, at + 1)
    if token.word == "half":
        if following == "a" and at + 2 < len(tokens) and tokens[at + 2].name == "dozen":
            tokens[at + 2] = Token("N", token.start, tokens[at + 2].end, "", 6, 6, approximate=True)
            return at + 2
        if following not in ("a", "an") or tokens[_spell_article(tokens, at + 1)].name != "one":
            return at
        whole = tokens[at + 1]
        whole.low = whole.high = whole.step = 0.5
        whole.start = token.start
        return at + 1
    if following in ("couple", "pair") and _word(tokens, at + 2) == "of":
        tokens[at + 2] = Token(
            "N", token.start, tokens[at + 2].end, low=2, high=2, approximate=following == "couple"
        )
        return at + 2
    if following in ("single", "lone", "solitary"):
        tokens[at + 1] = Token("N", token.start, tokens[at + 1].end, low=1, high=1)
        return at + 1
    # "A second call" is an ordinal; "in a second" and "under a second" are durations.
    timed = following in ("second", "minute", "hour") and (
        following != "second" or _word(tokens, at + 2) in ("", ",", ";", "CLOSE", "each", "per")
    )
    if timed or (following == "N" and tokens[at + 1].name in _MULTIPLES):
        tokens[at] = Token("N", token.start, token.end, "one", 1, 1, approximate=True, step=1)
    return at


def _absorb_following(tokens: list[Token], at: int) -> int:
    """Extends `tokens[at]` over the rest of its quantity, and gives the place after it."""
    first = tokens[at]
    at = _absorb_figure(tokens, at)
    joint = _word(tokens, at)
    between = joint == "and" and any(each.word == "between" for each in tokens[max(at - 3, 0) : at])
    # "12 - 3 of them cold" has a dash, not a range.
    dash = joint == "DASH" and _word(tokens, at + 1) == "N" and tokens[at + 1].low > first.low
    if (between or dash or joint in ("to", "or")) and _word(tokens, at + 1) == "N":
        last = tokens[at + 1]
        at = _absorb_figure(tokens, at + 1)
        if first.word == "N" and last.word == "TIME":
            _give_unit(first, _UNITS[last.name])
        first.low, first.high = sorted((first.low, last.low))
        first.end, first.step = last.end, max(first.step, last.step)
        first.name = last.name
    following = (_word(tokens, at), _word(tokens, at + 1))
    if following == ("or", "so"):
        first.approximate, first.end, at = True, tokens[at + 1].end, at + 2
    elif following == ("or", "more"):
        first.high, first.end, at = None, tokens[at + 1].end, at + 2
    elif following[0] == "plus" and tokens[at].start == first.end:
        first.high, first.end, at = None, tokens[at].end, at + 1
    return at


def _absorb_figure(tokens: list[Token], at: int) -> int:
    """One figure: "two hundred and six", "3.5 s" or "1 min 47 s"."""
    figure = tokens[at]
    at += 1
    while at < len(tokens) and tokens[at].word == "N" and figure.word == "N":
        more = tokens[at]
        if more.name in _MULTIPLES:
            figure.low, figure.approximate = figure.low * more.low, True
        elif more.name and figure.name and figure.low >= 20 and figure.low % 10 == 0:
            figure.low += more.low
        else:
            break
        figure.high, figure.end = figure.low, more.end
        at += 1
        if more.name == "hundred" and _word(tokens, at) == "and" and _word(tokens, at + 1) == "N":
            at += 1
    # "A 75-second wait".
    at += _word(tokens, at) == "DASH" and _word(tokens, at + 1) in _UNITS
    if (unit := _word(tokens, at)) not in _UNITS:
        return at
    _give_unit(figure, _UNITS[unit])
    figure.name, figure.end = unit, tokens[at].end
    smaller = _UNITS.get(_word(tokens, at + 2), _UNITS[unit])
    if _word(tokens, at + 1) != "N" or smaller >= _UNITS[unit]:
        return at + 1
    figure.low = figure.high = figure.low + tokens[at + 1].low * smaller
    figure.step, figure.end = tokens[at + 1].step * smaller, tokens[at + 2].end
    return at + 3


def _give_unit(token: Token, seconds: float) -> None:
    token.word = "TIME"
    token.low = round(token.low * seconds, 9)
    token.high = token.high and round(token.high * seconds, 9)
    token.step *= seconds


def _absorb_list(before: list[Token], last: Token) -> None:
    """In "3.2, 5.0 and 4.4 s" the unit serves all. In "12, 3 s each" it does not."""
    size = 0
    while len(before) >= size + 2 and before[-size - 1].word in (",", "and"):
        if before[-size - 2].word != "N":
            break
        size += 2
    items = before[len(before) - size :: 2] if size else []
    if items and len(before) > size and before[-size - 1].word == "TOOL":
        items, size = items[1:], size - 2
    if not items or not (len(items) > 1 or before[-1].word == "and" or items[0].step < 1):
        return
    for item in items:
        _give_unit(item, _UNITS.get(last.name, 1))
    values = [value for each in (*items, last) for value in (each.low, each.high or each.low)]
    last.start, last.low, last.high = items[0].start, min(values), max(values)
    last.values = tuple(values)
    del before[-size:]


def _absorb_times(before: list[Token], last: Token) -> None:
    """ "1.2 s, 0.9 s and 2.2 s" is one range. "3 s, 2 s" alone may be a time and a part of it."""
    size = 0
    while len(before) >= size + 2 and before[-size - 1].word in (",", "and"):
        if before[-size - 2].word != "TIME" or before[-size - 2].high is None:
            break
        size += 2
    if size > 2 or (size and before[-1].word == "and"):
        items = [*before[-size::2], last]
        last.values = tuple(end for each in items for end in (each.low, each.high) if end)
        last.start, last.low = items[0].start, min(each.low for each in items)
        last.high = max(each.high or each.low for each in items)
        del before[-size:]


def _absorb_hedge(before: list[Token], token: Token) -> None:
    if before and before[-1].word in ("between", "from") and token.low != token.high:
        token.start = before.pop().start
    # In "12 times over nine files", it means "across".
    if [each.word for each in before[-2:]] in (["times", "over"], ["calls", "over"]):
        return
    for size in (3, 2, 1):
        hedge = _HEDGES.get(" ".join([each.word for each in before[-size:]]))
        if hedge is None or len(before) < size:
            continue
        token.start = before[-size].start
        del before[-size:]
        if hedge == "about":
            token.approximate = True
        elif hedge == "lower":
            token.high = None
        elif hedge == "upper" and token.low == token.high:
            token.low = 0
        return
