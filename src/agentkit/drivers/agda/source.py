"""A source file's text, addressed by lines and columns as Agda counts them."""

import re
from bisect import bisect_right

from agentkit.drivers.types import Place, Position, Span
from agentkit.files import BYTE_ORDER_MARK

# Agda reads each of these as a newline.
LINE_END = re.compile("\r\n|[\n\r\f\x85\u2028\u2029]")
ENDS_CODE = re.compile(r"(?im)^[ \t]*(?:```|\\end\{code\}|#\+end_src)")
_PLACE = re.compile(
    r"(?P<file>/.{1,4096}?):(?P<line>\d{1,9})[.,](?P<column>\d{1,9})"
    r"(?:-(?:(?P<end_line>\d{1,9})[.,])?(?P<end_column>\d{1,9}))?"
)


class Source:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self.text = content.decode(errors="surrogateescape")
        first = int(self.text.startswith(BYTE_ORDER_MARK))
        self._starts = [first, *(end.end() for end in LINE_END.finditer(self.text))]

    @classmethod
    def of_text(cls, text: str) -> "Source":
        return cls(text.encode(errors="surrogateescape"))

    @property
    def line_count(self) -> int:
        return len(self._starts)

    @property
    def lines(self) -> list[str]:
        return LINE_END.split(self.text.removeprefix(BYTE_ORDER_MARK))

    @property
    def plain_text(self) -> str:
        """Without a byte-order mark, and with `\\n` for every kind of line end."""
        return "\n".join(self.lines)

    @property
    def newline(self) -> str:
        """The file's own."""
        return "\r\n" if "\r\n" in self.text else "\n"

    def offset(self, position: Position) -> int:
        return self._starts[position.line - 1] + position.column - 1

    def between(self, start: Position, end: Position) -> str:
        """With `\\n` for every kind of line end."""
        return LINE_END.sub("\n", self.text[self.offset(start) : self.offset(end)])

    def replaced(self, span: Span, text: str) -> "Source":
        """The new text gets the file's own line ends."""
        own = text.replace("\n", self.newline)
        start, end = map(self.offset, span)
        return Source.of_text(self.text[:start] + own + self.text[end:])

    def position(self, offset: int) -> Position:
        line = bisect_right(self._starts, offset)
        return Position(line, offset - self._starts[line - 1] + 1)


def find_place(line: str) -> Place | None:
    """The first `/file:range` in a line of Agda's words, in the notation of any version."""
    start = line.find("/")
    if start < 0 or not (found := _PLACE.match(line, start)):
        return None
    first = Position(int(found["line"]), int(found["column"]))
    last = Position(int(found["end_line"] or first.line), int(found["end_column"] or first.column))
    return Place(found["file"], Span(first, last))
