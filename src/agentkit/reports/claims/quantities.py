"""A number with its range, unit and hedge, read as one token: "about 2 to 3 s", "a dozen"."""

import re

from agentkit.reports.claims.tokens import Token

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: value for value, word in enumerate(_SMALL.split())}
NUMBER_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_MULTIPLES = {"half": 0.5, "a": 1, "an": 1, "couple": 2, "pair": 2}
_MULTIPLES |= {"dozen": 12, "hundred": 100, "thousand": 1000}
_SECONDS = {"ms": 0.001, "mil": 0.001, "s": 1, "m": 60, "h": 3600}

_BELOW_100 = f"(?:(?:{'|'.join(_TENS.split())})(?:[ -](?:{'|'.join(_SMALL.split()[1:10])})\\b)?"
_BELOW_100 += f"|(?:{'|'.join(_SMALL.split())}))\\b"
_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,2}|\d{1,9})(?:\.\d{1,9})?(?![.:]?\d)"
_UNIT = r"(?:ms|(?:millisecond|msec|second|sec|minute|min|hour|hr)s?|s|h|m(?=\d))(?![a-z_'’])"
# "A second call" is an ordinal, but "under a second" is a duration.
_SPELT = rf"""(?:(?:half[ ])?(?:a|{_BELOW_100})[ ](?:dozen|hundred|thousand)
        (?:(?<=hundred)[ ](?:and[ ])?{_BELOW_100})? | {_BELOW_100}
    | a[ ](?:single|lone|solitary|(?:couple|pair)[ ]of)
    | (?:half[ ])?an?(?=[ ](?:minute|hour|second(?![ ](?!each|per))))
    )(?=-{_UNIT}|[^\w'’-]|$)"""
_NUMBER = f"(?:{_DIGITS}|{_SPELT})"
_TIME = rf"{_NUMBER}[ -]?{_UNIT}(?:[ ]?{_DIGITS}[ ]?{_UNIT})?"
_ONE = f"(?>{_TIME}|{_NUMBER})"
_HEDGES = {
    "upper": "not? more than|at most|less than|fewer than|up to|(?:well )?under|below|within"
    "|inside(?: of)?|<",
    # In "12 times over nine files", "over" means "across".
    "lower": "no (?:fewer|less) than|at least|(?:more|longer) than|upwards of|in excess of|above"
    "|(?:well |just )?(?<!times )(?<!calls )over|beyond|exceeded|exceeding|topped|past|>",
    "about": r"about|around|roughly|approximately|approx\.?|ca\.|circa|some|nearly|almost|close to"
    "|just under|something like|[~≈]",
    "exact": "exactly|precisely",
}
_HEDGE = "|".join(f"(?P<{name}>{each.replace(' ', '[ ]')})" for name, each in _HEDGES.items())
_HEDGE_START = "|".join(_HEDGES.values()).replace(" ", "[ ]")
# The lookahead is for speed. In "3.2, 5.0 and 4.4 s" the unit serves all, unlike in "12, 3 s each".
QUANTITY = rf"""(?={_NUMBER}|between|from|{_HEDGE_START})(?:(?:{_HEDGE})[ ]?)?
    (?P<figures>between[ ]{_ONE}[ ]and[ ]{_ONE}
      | (?:from[ ])?{_ONE}(?:[ ](?:to|or|–)[ ]|[-–]){_ONE}
      | (?P<series>{_ONE}(?:,[ ]{_ONE}){{0,40}},?[ ]and[ ]{_TIME}
          | {_ONE}(?:,[ ]{_ONE}){{1,40}},[ ]{_TIME} | \d{{1,9}}\.\d{{1,9}},[ ]{_TIME})
      | {_ONE})
    (?:(?P<or_so>[ ]or[ ]so\b) | (?P<or_more>[ ]or[ ]more\b | \+(?![ ]?\d)))?"""
_FIGURE = re.compile(_ONE, re.VERBOSE)
_PART = re.compile(f"({_NUMBER})(?:[ -]?({_UNIT}))?", re.VERBOSE)


def quantity_of(match: re.Match[str]) -> Token:
    """The token for a match of `QUANTITY`."""
    figures, scale = [], 0.0
    for figure in reversed(_FIGURE.findall(match["figures"].lower())):
        value = 0.0
        for number, unit in _PART.findall(figure):
            scale = next((each for name, each in _SECONDS.items() if unit.startswith(name)), scale)
            value += _value(number) * (scale or 1)
            step = (scale or 1) / 10 ** len(number.partition(".")[2])
        figures.append((round(value, 9), step))
    values, steps = zip(*sorted(figures), strict=True)
    is_loose = re.search(r"(?i)dozen|couple|hundred$|thousand|\ban? (?:sec|min|hour)", match[0])
    return Token(
        "TIME" if scale else "N",
        *match.span(),
        low=0 if match["upper"] and len(values) == 1 else min(values),
        high=None if match["lower"] or match["or_more"] else max(values),
        approximate=bool(match["about"] or match["or_so"] or is_loose),
        values=values if match["series"] else (),
        steps=steps,
    )


def _value(number: str) -> float:
    if number[0].isdigit():
        return float(number.replace(",", ""))
    value = 0.0
    for word in re.split("[ -]", number):
        if word in _MULTIPLES:
            value = (value or 1) * _MULTIPLES[word]
        value += NUMBER_WORDS.get(word, 0)
    return value
