"""Declarations and openings as the parser finds them, before any has its full name."""

from dataclasses import dataclass, field

from agentkit.checkers.agda.reading.layout import Words
from agentkit.checkers.agda.reading.lexer import Word
from agentkit.checkers.declarations import Fixity, Kind


@dataclass(frozen=True, slots=True)
class Scope:
    """What a block hands down to its statements."""

    path: "tuple[str | Draft, ...]" = ()
    """The named modules, types and definitions around it."""
    parameters: tuple[Words, ...] = ()
    openings: "list[OpeningDraft]" = field(default_factory=list)
    """Those in scope so far."""
    functions: "list[Draft]" = field(default_factory=list)
    """Those that a clause here could belong to."""
    parent: "Draft | None" = None
    private: bool = False
    local: bool = False
    marks: tuple[str, ...] = ()
    kind: Kind = "function"
    """What a signature declares here."""


@dataclass(slots=True, eq=False)
class Draft:
    word: Word
    kind: Kind
    scope: Scope
    doc: str = ""
    signature: Words = ()
    statement: Words = ()
    clauses: list[Words] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)
    openings: "tuple[OpeningDraft, ...]" = ()
    renames: Word | None = None
    """For an alias, the old name."""
    source: "OpeningDraft | None" = None
    """For an alias, where it comes from."""
    fixity: Fixity | None = None
    notation: str | None = None
    name: str = ""


@dataclass(slots=True, eq=False)
class OpeningDraft:
    words: Words
    scope: Scope
    module: Word
    arguments: Words
    known_as: Word | None
    using: list[Word] | None = None
    hiding: list[Word] = field(default_factory=list)
    renaming: list[tuple[Word, Word]] = field(default_factory=list)
    public: bool = False

    @property
    def imports(self) -> bool:
        return any(word.text == "import" for word in self.words[:2])

    @property
    def opens(self) -> bool:
        return self.words[0].text == "open"


@dataclass
class Outline:
    drafts: list[Draft] = field(default_factory=list)
    openings: list[OpeningDraft] = field(default_factory=list)
    pragmas: list[tuple[Words, Scope]] = field(default_factory=list)
    """With `syntax` lines, and macro calls that name nothing."""
    modules: list[tuple[Word, Scope]] = field(default_factory=list)
    """Each word that names a module, and the scope inside that."""
    module_aliases: list[tuple[Word, Word]] = field(default_factory=list)
    """A new name for a module, and its old one."""
    fixities: list[tuple[Word, Scope, Fixity]] = field(default_factory=list)
    parameters: Words = ()
