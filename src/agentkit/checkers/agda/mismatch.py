"""The two sides of an error in which Agda finds terms or types unequal."""

import re
from typing import NamedTuple

_UP_TO_2_8 = re.compile(r" !=<? ")
# 2.9 indents each side beneath a line of prose.
_SIDE = r"((?:\n +.*)+)"
_SINCE_2_9 = re.compile(
    rf"The (?:function )?(?:terms|types?){_SIDE}\n(?:and|is not a subtype of){_SIDE}"
)


class Mismatch(NamedTuple):
    actual: str
    expected: str


def read_mismatch(message: str) -> Mismatch | None:
    """Each side on one line. 2.9 gives a term its type, as `x : A`, if the two types differ."""
    if found := _SINCE_2_9.match(message):
        return Mismatch(*(" ".join(side.split()) for side in found.groups()))
    sides = _UP_TO_2_8.split(" ".join(message.partition("\nwhen ")[0].split()))
    if len(sides) != 2:
        return None
    return Mismatch(sides[0], re.split(r" of type | because ", sides[1], maxsplit=1)[0])
