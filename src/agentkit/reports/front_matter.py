"""The block between two lines of `---` that may open a Markdown file."""

import re

FENCE = re.compile(r"(?m)^---[ \t]*$")


def split_front_matter(text: str) -> tuple[str | None, str]:
    """The front matter, or None if there is none, and the body.

    Each is padded with blank lines, so that its line numbers are the file's.
    """
    opening = FENCE.match(text)
    closing = opening and FENCE.search(text, opening.end())
    if not opening or not closing:
        return None, text
    padding = "\n" * text.count("\n", 0, closing.end())
    return text[opening.end() : closing.start()], padding + text[closing.end() :]
