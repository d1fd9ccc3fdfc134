"""What a source file declares, in terms that suit any prover.

An offset counts code points from 0 in `Reading.text`, whose lines all end in `\\n`.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct

Kind = Literal[
    "function",
    "data",
    "record",
    "codata",
    "constructor",
    "field",
    "postulate",
    "primitive",
    "macro",
    "pattern",
    "variable",
    "alias",
]
"""An `alias` is a renaming, a notation, or a name that a module re-exports with arguments."""

Role = Literal["global", "bound", "module", "keyword", "symbol", "literal", "hole", "name"]
"""A `name` is one that the prover did not resolve."""

Status = Literal["checked", "open", "parsed", "text"]
"""Who resolved a module's names. `open`: the prover, in a file with holes or other faults that
leave it loadable. `parsed`: agentkit, from the text, for a prover that cannot be asked. `text`:
nobody, so its uses are guesses."""


class Token(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    text: str
    role: Role
    start: int
    target: str | None = None
    """The full name of a global or a module. Each part of an operator names the whole."""
    binder: int | None = None
    """The `start` of the token that binds a bound variable."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


Tokens = tuple[Token, ...]


class _Written(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def start(self) -> int: ...


def spelled(tokens: Iterable[_Written]) -> str:
    """As the author wrote them, on one line and without comments."""
    parts, end = [], None
    for token in tokens:
        parts.append(token.text if end in (None, token.start) else f" {token.text}")
        end = token.start + len(token.text)
    return "".join(parts)


class Extent(NamedTuple):
    start: int
    end: int


class Fixity(NamedTuple):
    associativity: Literal["left", "right", "none"]
    level: float


class Assumption(Struct, frozen=True, order=True, omit_defaults=True, gc=False):
    name: str
    """Of the declaration; for an `option`, of the module."""
    kind: Literal["postulate", "primitive", "pragma", "option", "rewrite", "hole", "recursion"]
    detail: str = ""
    """Which pragma or option."""
    inferred: bool = False
    """It is reached only through what the checker may have supplied, such as an instance."""


def short_name_of(name: str) -> str:
    """As it is spelled in the source: `go` for `M.f.go@2`."""
    return name.rpartition(".")[2].partition("@")[0]


class Declaration(Struct, frozen=True, array_like=True, gc=False):
    """What searches read. `Syntax` has its tokens."""

    name: str
    """Unique: `M.f`, `M.Data.constructor`, `M.Record.field`, `M.f.local`. Anonymous modules add
    nothing to it, and the second of one name ends in `@2`."""
    module: str
    kind: Kind
    line: int
    end_line: int
    type: str = ""
    """As written. Where none is written, as the prover prints it, or an alias's original's."""
    parameters: tuple[str, ...] = ()
    """Of each enclosing module, record or data type that has any, the outermost first."""
    doc: str = ""
    """The prose or comment above it."""
    private: bool = False
    """Whether other modules cannot name it."""
    parent: str | None = None
    """The data type or record that it is part of, or the definition whose `where` holds it."""
    local: bool = False
    """Whether a `where` block holds it."""
    marks: tuple[str, ...] = ()
    """`instance`, `abstract`, `opaque`, `generated` by a macro, `instantiated` for an alias that
    is no renaming, `hole`, and the pragmas that apply to it, such as
    `TERMINATING` or `REWRITE`."""
    fixity: Fixity | None = None
    original: str | None = None
    """What an alias stands for."""
    statement_uses: tuple[str, ...] = ()
    """Named in its type, in its `parameters`, or in the types of its generalised variables."""
    proof_uses: tuple[str, ...] = ()
    """Named in its clauses and their `where` blocks; for a type, in its constructors or fields.
    In both, a private renaming is replaced by its original."""
    notation: str | None = None
    """Its `syntax` line."""
    indirect_uses: tuple[str, ...] = ()
    """The aliases that its names come through, and what their modules were applied to."""
    assumes: tuple[Assumption, ...] = ()
    """By itself. `index.assumptions` follows its uses."""

    @property
    def short_name(self) -> str:
        return short_name_of(self.name)

    @property
    def uses(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.statement_uses + self.proof_uses))


class Syntax(Struct, frozen=True, array_like=True, gc=False):
    """A declaration's tokens, and where its parts lie."""

    signature: Extent | None = None
    """From its name, or `data` or `record`, to the end of its type."""
    clauses: tuple[Extent, ...] = ()
    """Each with its `where` block. For a type, what follows its signature."""
    statement: Tokens = ()
    """After the colon. For a data type or record, after the name, so with its own parameters."""
    parameters: tuple[Tokens, ...] = ()
    variables: tuple[str, ...] = ()
    """The generalised variables of statement and parameters, and of their types in turn. Each
    is a declaration of kind `variable`."""
    body: Tokens = ()
    """All of `clauses`. For an alias, the module and arguments that it comes from."""
    openings: tuple[int, ...] = ()
    """Which of `Reading.openings` are in scope and apply a module to arguments."""


class Opening(Struct, frozen=True, array_like=True, gc=False):
    """An `import`, an `open`, or a module defined as another."""

    module: str
    """In full, where the prover resolved it."""
    line: int
    tokens: Tokens
    arguments: Tokens = ()
    within: str = ""
    """The full name of the module, record or definition that holds it."""
    imports: bool = False
    opens: bool = False
    public: bool = False
    known_as: str | None = None
    using: tuple[str, ...] | None = None
    hiding: tuple[str, ...] = ()
    renaming: tuple[tuple[str, str], ...] = ()


class Module(Struct, frozen=True, kw_only=True, gc=False):
    name: str
    status: Status
    problem: str | None = None
    """Why it is not `checked`."""
    imports: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    """Those in the file. Its library has more."""
    parameters: str = ""
    declarations: tuple[Declaration, ...] = ()
    """In the file's order."""
    assumes: tuple[Assumption, ...] = ()
    """What bears on all of its declarations, such as an unsafe option."""
    rewrite_rules: tuple[str, ...] = ()
    rewrites: bool = False
    """Whether its own rewrite rules and those of its imports are in force."""


class Reading(Struct, frozen=True, kw_only=True, gc=False):
    """All that is known of one module."""

    module: Module
    text: str
    syntax: dict[str, Syntax] = {}
    """By the declaration's name."""
    openings: tuple[Opening, ...] = ()
    pragmas: tuple[Tokens, ...] = ()
    """Every pragma and notation: the words between `{-#` and `#-}`, or a whole `syntax` line."""
    sites: dict[int, str] = {}
    """The full name of the declaration or module that is bound at each offset."""


class Known(Protocol):
    """The modules that have been read so far, which include all that the next one imports."""

    def outline(self, module: str) -> Reading | None:
        """Without text, syntax and pragmas, and so quick to load."""

    def get(self, name: str) -> Declaration | None: ...

    def syntax(self, declaration: Declaration) -> Syntax: ...


class _NothingKnown:
    def outline(self, module: str) -> None:
        return None

    def get(self, name: str) -> None:
        return None

    def syntax(self, declaration: Declaration) -> Syntax:
        return Syntax()


NOTHING_KNOWN: Known = _NothingKnown()
