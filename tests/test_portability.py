import re

from tests.support.programs import ROOT


def test_no_pattern_repeats_a_group_possessively():
    """Python 3.11.0 to 3.11.4, as in Debian 12, mismatch `(?:X)*+`. Write `(?>(?:X)*)`."""
    sources = [*ROOT.glob("src/**/*.py"), *ROOT.glob("skills/**/*.py")]
    possessive = re.compile(r"(?<!\\)\)(?:[+*?]|\{[\d,]+\})\+")
    assert sources
    assert [path for path in sources if possessive.search(path.read_text(encoding="utf-8"))] == []
