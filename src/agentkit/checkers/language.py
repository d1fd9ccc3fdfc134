"""What only a prover's own rules can tell from an index: its types as trees, and what is implied.

Each prover's subclass is its checker's `language`. This class is for one that implies nothing.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from agentkit.checkers.declarations import (
    Declaration,
    Module,
    Opening,
    Reading,
    Syntax,
    Token,
    Tokens,
)
from agentkit.checkers.trees import Tree

if TYPE_CHECKING:
    from agentkit.checkers.agda.mixfix import Operator


class Indexed(Protocol):
    """The questions that a language asks of `index.index.Index`, which describes them."""

    @property
    def entries(self) -> Mapping[str, object]: ...

    def module(self, name: str) -> Module: ...

    def reading(self, module: str) -> Reading: ...

    def get(self, name: str) -> Declaration | None: ...

    def original(self, name: str) -> str: ...

    def members(self, declaration: Declaration) -> Sequence[Declaration]: ...

    def syntax(self, declaration: Declaration) -> Syntax: ...

    def imports_of(self, module: str) -> Sequence[str]: ...

    def imported_by(self, module: str) -> set[str]: ...

    def in_view_of(self, module: str) -> Sequence[str]: ...

    def holder_of(self, name: str) -> str | None: ...


class IndexedReadings:
    """An index, for code that also runs while one is being built."""

    def __init__(self, index: Indexed) -> None:
        self._index = index

    def outline(self, module: str) -> Reading | None:
        return self._index.reading(module) if module in self._index.entries else None

    def get(self, name: str) -> Declaration | None:
        return self._index.get(name)

    def syntax(self, declaration: Declaration) -> Syntax:
        return self._index.syntax(declaration)


class Equation(NamedTuple):
    """A definition of one clause."""

    left: Tree
    right: Tree


class Trees(Protocol):
    """A declared name is given in full, and a variable as it is spelled."""

    def statement(self, declaration: Declaration) -> Tree:
        """Its type, or `_`. Only one that the prover printed includes the enclosing parameters."""

    def printed(self, text: str, module: str, variables: Collection[str] = ()) -> Tree:
        """A type that the prover printed in the module. Its names are guessed from spelling."""

    def parameters(self, declaration: Declaration) -> tuple[Tree, ...]:
        """The enclosing parameters, the outermost first. Each is an arrow with only a domain."""

    def equation(self, declaration: Declaration) -> Equation | None: ...

    def arguments(self, tokens: Tokens, within: Declaration) -> tuple[Tree, ...]:
        """Those that a module is applied to, where `within` can see it."""

    def operators(self, module: str) -> list["Operator"]:
        """All that it declares, by name or by a notation."""


class Application(NamedTuple):
    """An opening that applies a module to arguments."""

    opening: Opening
    module: str
    """Whose file it stands in."""


class Language:
    """It remembers its answers, so keep one for many declarations, and for one thread."""

    trees: Trees | None = None
    """None where types are known only as tokens."""

    def __init__(self, index: Indexed) -> None:
        self.index = index

    def instances(
        self, declaration: Declaration, uses: Iterable[str], reach: Callable[[], Collection[str]]
    ) -> set[str]:
        """Those that the prover may have supplied to its `uses`. `reach` gives all it rests on."""
        return set()

    def behind_notation(self, declaration: Declaration) -> Iterator[str]:
        """The declarations that its built-in notations may stand for."""
        return iter(())

    def applications(self, token: Token, module: str, syntax: Syntax | None) -> list[Application]:
        """Those that a name comes through, in a declaration of that module with that syntax.

        For a module's name, the opening in which it stands and the definitions behind that.
        """
        return []

    def is_proposition(self, declaration: Declaration) -> bool:
        """Whether its type makes a claim, and holds no data. Asked only where `trees` are None."""
        return False

    def import_line(self, declaration: Declaration, importer: str | None) -> str | None:
        """What a module must add to name it, if anything. By default, a new file at the root."""
        return None
