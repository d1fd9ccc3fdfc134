"""The comment that stands above a Narya definition."""

from textwrap import dedent

from agentkit.checkers.narya.tokens import tokens


def comment_above(gap: str, *, follows_code: bool) -> str:
    """The last block comment, or run of line comments, in the text since the previous token."""
    comments = list(tokens(gap))
    if follows_code and comments and "\n" not in gap[: comments[0].start]:
        del comments[0]  # It remarks on the line that it ends.
    if not comments or "-*-" in comments[-1].text:  # Emacs' settings.
        return ""
    run = [comments.pop()]
    if run[0].text.startswith("{`"):
        return "\n".join(line.strip() for line in run[0].text[2:-2].strip().split("\n"))
    while comments and comments[-1].text[0] == "`":
        if gap.count("\n", comments[-1].end, run[0].start) > 1:
            break
        run.insert(0, comments.pop())
    return dedent("\n".join(each.text[1:] for each in run)).strip()
