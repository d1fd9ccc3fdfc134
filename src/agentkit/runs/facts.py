"""A fact of a run: one value that a report may state, with the words that speak of it."""

from typing import Literal

from msgspec import Struct


class Fact(Struct, frozen=True, kw_only=True):
    """List a count even when it is zero, and leave out whatever the run did not look at."""

    key: str
    """Names it in a link, as in `runs/ID.json#files`. Reports keep it, so it never changes."""
    value: float | str | frozenset[str]
    """A number, an outcome such as `green`, or the names of which something holds."""
    phrase: str
    """The fact in words, with `{}` for its value and `(s)` for a plural: `{} file(s) checked`."""
    unit: Literal["count", "seconds", "amount"] = "count"
    """A count must be exact. The others may be rounded."""
    words: tuple[str, ...] = ()
    """Groups of synonyms, as in `("statement", "changed altered")`. Prose means this fact when it
    has a word of each group, one of them beside the figure. Case and a final s do not matter.
    For an outcome, its synonyms. For names, the verbs that stand before one."""
    loose_words: str = ""
    """Further words for the first group, which may mean something else and so refuse nothing."""
    needs_subject: bool = True
    """False if its words mean it even where the text does not mention this kind of run."""
    out_of: int | None = None
    """The whole, as in "47 of 55"."""
    at_least: bool = False
    """The truth may be a larger number, or further names."""
    adds_up: bool = False
    """Over several runs, the figure to state is the sum."""
    is_detail: bool = False
    """One of very many, which `report facts` prints only when asked."""

    def describe(self) -> str:
        if isinstance(self.value, frozenset):
            names = ", ".join(f"`{name}`" for name in sorted(self.value))
            return self.phrase.replace("{}", names or "nothing", 1)
        if isinstance(self.value, str):
            return self.phrase.replace("{}", self.value, 1)
        figure = written(self.value) + (" s" if self.unit == "seconds" else "")
        if self.at_least and self.value:
            figure = f"at least {figure}"
        if self.out_of is not None:
            figure += f" of {self.out_of}"
        is_one = (self.value if self.out_of is None else self.out_of) == 1
        return self.phrase.replace("(s)", "" if is_one else "s").replace("{}", figure, 1)


def written(number: float) -> str:
    """With three digits, or all those before the point."""
    return f"{round(number, 3):.3g}" if number < 100 else f"{number:.0f}"
