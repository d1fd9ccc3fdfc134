"""One state of the index. It never changes, and any thread may ask it."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

from msgspec import Struct, msgpack
from msgspec.structs import replace

from agentkit.checkers.declarations import (
    Declaration,
    Module,
    Reading,
    Status,
    Syntax,
    short_name_of,
)
from agentkit.checkers.language import Language
from agentkit.checkers.registry import CHECKERS


class IndexedLibrary(Struct, frozen=True, kw_only=True):
    name: str
    root: str
    """The folder that its modules' files are relative to: for the project's own, the worktree."""
    is_own: bool
    options: tuple[str, ...] = ()
    """The flags that it gives each of its modules."""
    is_builtin: bool = False
    """Whether it is part of the checker."""


class Entry(Struct, frozen=True, array_like=True, gc=False):
    """What is known of a module without loading it."""

    name: str
    library: IndexedLibrary
    file: str
    status: Status
    imports: tuple[str, ...]
    declarations: int
    digest: str
    """Of its reading. Whatever is derived from a module can be cached under this."""

    @property
    def path(self) -> Path:
        return Path(self.library.root, self.file)


class Index:
    def __init__(
        self,
        root: Path,
        checker: str,
        toolchain: str,
        entries: Iterable[Entry],
        load_module: Callable[[Entry], Module],
        load_reading: Callable[[Entry], Reading],
        pending: Iterable[str] = (),
        skipped: tuple[str, ...] = (),
    ) -> None:
        self.root = root
        self.checker = checker
        self.toolchain = toolchain
        """Such as `Agda 2.8.0`."""
        self.entries: Mapping[str, Entry] = {each.name: each for each in entries}
        """By module, each after those that it imports."""
        self.pending = tuple(sorted(pending))
        """Modules that a running build has yet to reach. Some are there, as text."""
        self.skipped = skipped
        """A sentence for each library or file that is left out."""
        self._load_module = load_module
        self._load_reading = load_reading
        self._named: dict[str, Mapping[str, Declaration]] = {}
        self._members: dict[str, Mapping[str | None, Sequence[Declaration]]] = {}
        self._views: dict[str, Sequence[str]] = {}

    @cached_property
    def digest(self) -> str:
        """The same wherever the same sources are indexed with the same checker."""
        lines = sorted(f"{each.name} {each.file} {each.digest}" for each in self.entries.values())
        return hashlib.sha256("\n".join(lines).encode(errors="surrogateescape")).hexdigest()

    @cached_property
    def missing(self) -> tuple[str, ...]:
        """The modules whose names the checker has not resolved: read as text, or pending."""
        as_text = (each.name for each in self.entries.values() if each.status == "text")
        return tuple(sorted({*as_text, *self.pending}))

    @property
    def complete(self) -> bool:
        return not self.missing

    def language(self) -> Language:
        """A new one, since each is for one thread."""
        return (CHECKERS[self.checker].language or Language)(self)

    def only(self, modules: Collection[str], root: Path | None = None) -> "Index":
        """Without the other modules. `root` is a copy of the worktree, which then holds its own."""

        def moved(entry: Entry) -> Entry:
            if not (root and entry.library.is_own):
                return entry
            return replace(entry, library=replace(entry.library, root=str(root)))

        kept = (moved(each) for each in self.entries.values() if each.name in modules)
        loaders = self._load_module, self._load_reading
        return Index(root or self.root, self.checker, self.toolchain, kept, *loaders)

    def with_module(self, reading: Reading, file: str) -> "Index":
        """With one more of the project's own, which no other imports."""
        module, library = reading.module, IndexedLibrary(name="", root=str(self.root), is_own=True)
        digest = hashlib.sha256(msgpack.encode(reading)).hexdigest()
        counted = len(module.declarations)
        added = Entry(module.name, library, file, module.status, module.imports, counted, digest)
        return Index(
            self.root,
            self.checker,
            self.toolchain,
            (*self.entries.values(), added),
            lambda entry: module if entry is added else self._load_module(entry),
            lambda entry: reading if entry is added else self._load_reading(entry),
        )

    def module(self, name: str) -> Module:
        return self._load_module(self.entries[name])

    def reading(self, module: str) -> Reading:
        """With text and tokens, so some milliseconds the first time."""
        return self._load_reading(self.entries[module])

    def declarations(self, *, own: bool = False) -> Iterator[Declaration]:
        """All of them, or only the project's `own`."""
        for entry in self.entries.values():
            if entry.library.is_own or not own:
                yield from self._load_module(entry).declarations

    def get(self, name: str) -> Declaration | None:
        """By its full name. Only the module that holds it is loaded."""
        for module in holders_of(name):
            if module in self.entries and (found := self._named_in(module).get(name)):
                return found
        return None

    def ending_in(self, ending: str) -> list[Declaration]:
        """Those whose name ends so, in whole parts. A constructor's type may be left out."""
        if found := self.get(ending):
            return [found]
        return [
            each
            for each in self._by_short_name.get(short_name_of(ending), ())
            if any(has_ending(name, ending) for name in _spellings(each))
        ]

    def original(self, name: str) -> str:
        """What the name stands for, through any number of aliases."""
        seen = {name}
        while (found := self.get(name)) and found.original and found.original not in seen:
            seen.add(name := found.original)
        return name

    def short_names(self) -> Collection[str]:
        return self._by_short_name.keys()

    def members(self, declaration: Declaration) -> Sequence[Declaration]:
        """Those whose `parent` it is."""
        if declaration.module not in self._members:
            found: dict[str | None, list[Declaration]] = {}
            for each in self.module(declaration.module).declarations:
                found.setdefault(each.parent, []).append(each)
            self._members[declaration.module] = found
        return self._members[declaration.module].get(declaration.name, ())

    def parts(self, declaration: Declaration) -> list[Declaration]:
        """A record's fields, or a data type's constructors."""
        kind = "field" if declaration.kind == "record" else "constructor"
        return [each for each in self.members(declaration) if each.kind == kind]

    def used_by(self, name: str) -> tuple[str, ...]:
        return tuple(self._users.get(name, ()))

    def syntax(self, declaration: Declaration) -> Syntax:
        return self.reading(declaration.module).syntax[declaration.name]

    def source(self, declaration: Declaration) -> str:
        """Its whole lines, as they stood when it was indexed."""
        lines = self.reading(declaration.module).text.split("\n")
        return "\n".join(lines[declaration.line - 1 : declaration.end_line])

    def shown_path(self, module: str) -> str:
        """Relative to the worktree for the project's own modules, and absolute for others."""
        entry = self.entries[module]
        return entry.file if entry.library.is_own else str(entry.path)

    def module_at(self, file: Path) -> str | None:
        return self._by_path.get(str(file))

    def imports_of(self, module: str) -> Sequence[str]:
        return self.entries[module].imports

    def imported_by(self, module: str) -> set[str]:
        """All that the module imports, however indirectly."""
        return reachable(module, self._imports)

    def in_view_of(self, module: str) -> Sequence[str]:
        """Itself, its imports, and the modules that those pass on: where its names come from."""
        if module not in self._views:
            imports = (each for each in self.entries[module].imports if each in self.entries)
            found = list(dict.fromkeys([module, *imports]))
            for each in islice(found, 1, None):
                passed = {self.holder_of(e.module) for e in self.reading(each).openings if e.public}
                found += sorted(name for name in passed if name and name not in found)
            self._views[module] = found
        return self._views[module]

    def holder_of(self, name: str) -> str | None:
        """The file's module for a nested module's or a declaration's name."""
        while name and name not in self.entries:
            name = name.rpartition(".")[0]
        return name or None

    def importers_of(self, module: str) -> set[str]:
        """All that import the module, however indirectly. It can import none of them."""
        return reachable(module, self._importers)

    def _is_instantiated(self, name: str) -> bool:
        return "instantiated" in found.marks if (found := self.get(name)) else False

    def _named_in(self, module: str) -> Mapping[str, Declaration]:
        if module not in self._named:
            self._named[module] = {each.name: each for each in self.module(module).declarations}
        return self._named[module]

    @cached_property
    def _by_short_name(self) -> Mapping[str, list[Declaration]]:
        found: dict[str, list[Declaration]] = {}
        for each in self.declarations():
            found.setdefault(each.short_name, []).append(each)
        return found

    @cached_property
    def _users(self) -> Mapping[str, list[str]]:
        found: dict[str, list[str]] = {}
        for each in self.declarations():
            aliases = (name for name in each.indirect_uses if self._is_instantiated(name))
            for used in (*each.uses, *aliases):
                found.setdefault(used, []).append(each.name)
        return found

    @cached_property
    def _by_path(self) -> Mapping[str, str]:
        return {f"{each.library.root}/{each.file}": each.name for each in self.entries.values()}

    @cached_property
    def _imports(self) -> Mapping[str, Iterable[str]]:
        return {each.name: each.imports for each in self.entries.values()}

    @cached_property
    def _importers(self) -> Mapping[str, Iterable[str]]:
        found: dict[str, list[str]] = {}
        for each in self.entries.values():
            for imported in each.imports:
                found.setdefault(imported, []).append(each.name)
        return found


def has_ending(name: str, ending: str) -> bool:
    """In whole parts. A module that is named by its path has folders for parts."""
    return f".{name}".endswith(f".{ending}") or ("." in ending and name.endswith(f"/{ending}"))


def holders_of(name: str) -> Iterator[str]:
    """The modules that could hold this name, the innermost first."""
    while name := name.rpartition(".")[0]:
        yield name


def reachable(start: str, edges: Mapping[str, Iterable[str]]) -> set[str]:
    found: set[str] = set()
    waiting = [start]
    while waiting:
        fresh = set(edges.get(waiting.pop(), ())) - found
        found |= fresh
        waiting += fresh
    return found


def _spellings(declaration: Declaration) -> Iterator[str]:
    yield declaration.name
    if declaration.kind in ("constructor", "field") and declaration.parent:
        yield f"{declaration.parent.rpartition('.')[0]}.{declaration.short_name}"
