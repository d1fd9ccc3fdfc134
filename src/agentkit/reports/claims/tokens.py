"""A word of a sentence, or a symbol that stands for a name, a figure or a mark."""

from dataclasses import dataclass


@dataclass(slots=True)
class Token:
    """`word` is a lowercase word, one of `,;:`, or one of these symbols.

    TOOL   a known tool          N     a count            OPEN, CLOSE   brackets
    NAME   a snake_case name     TIME  a duration         QUOTE         quoted words
    MAKE   the gate's command    NUM   any other figure   MARK          other punctuation
    CODE   any other code        EXIT  a non-zero exit    END           the sentence's end
    OWNER  someone's
    """

    word: str
    start: int
    end: int
    name: str = ""
    low: float = 0
    high: float | None = None
    approximate: bool = False
    steps: tuple[float, ...] = (0,)
    """The unit of the last digit of each of its figures, the smallest figure first."""
    values: tuple[float, ...] = ()
    """Each figure of a list of durations."""
    is_idiom: bool = False
    """`word` was put for other words, which may not mean quite that."""

    @property
    def text(self) -> str:
        """The word, or what a code span holds."""
        return self.name if self.word in ("CODE", "NAME") else self.word
