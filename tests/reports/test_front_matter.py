import pytest

from agentkit.reports.front_matter import split_front_matter


@pytest.mark.parametrize(
    ("text", "front_matter", "body"),
    [
        ("---\nstatus: accepted\n---\n# Title\n", "\nstatus: accepted\n", "\n\n\n# Title\n"),
        ("--- \t\na: 1\n---\t\nText", "\na: 1\n", "\n\n\nText"),
        ("---\na: 1\n---", "\na: 1\n", "\n\n"),
        ("---\n---\nKept\n\n---\n", "\n", "\n\nKept\n\n---\n"),
    ],
)
def test_both_parts_keep_their_line_numbers(text, front_matter, body):
    assert split_front_matter(text) == (front_matter, body)


@pytest.mark.parametrize("text", ["", "---\nnever closed\n", "\n---\na: 1\n---\n", "----\n---\n"])
def test_any_other_text_is_all_body(text):
    assert split_front_matter(text) == (None, text)
