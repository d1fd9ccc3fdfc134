"""Reading the wanted modules of one library through Agda, in as few loads as it allows."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

from agentkit.checkers.agda.reading.lexer import code_of, has_holes, lex, options_in, source_text
from agentkit.checkers.agda.reading.reader import Link, read_module
from agentkit.checkers.declarations import Known
from agentkit.drivers.agda.highlighting import links_in
from agentkit.drivers.agda.linker import Linker, Loaded
from agentkit.drivers.agda.source import find_place
from agentkit.drivers.reader import Outcome, SourceFile
from agentkit.process.errors import LimitReached, ToolFailure

# Modules are imported so many at a time, so that results come early and their links fit in memory.
_WARM_BATCH, _COLD_BATCH = 400, 20
_PROBLEM_CHARACTERS = 400
_MACHINE_FAULT = re.compile(r"resource exhausted|No space left|[Pp]ermission denied")


class LibraryReading:
    def __init__(
        self,
        linker: Linker,
        sources: Mapping[str, SourceFile],
        known: Known,
        *,
        path_for_agda: Callable[[SourceFile], Path],
        is_compiled: Callable[[SourceFile], bool],
    ) -> None:
        self._linker = linker
        self._sources = sources
        self._known = known
        self._path_for_agda = path_for_agda
        self._text = cache(self._read_text)
        self._is_compiled = cache(lambda module: is_compiled(sources[module]))
        self._has_holes = cache(lambda module: has_holes(sources[module].file, self._text(module)))
        self._modules = {str(path_for_agda(each)): each.module for each in sources.values()}
        self._waiting: dict[str, None] = {}
        self._unimportable: dict[str, bool] = {}
        """With whether that lasts."""

    def outcomes(self, wanted: Collection[str]) -> Iterator[Outcome]:
        self._waiting = dict.fromkeys(name for name in self._sources if name in wanted)
        while self._waiting:
            obstacles = self._obstacles()
            while (first := next(iter(self._waiting), None)) and first in obstacles:
                problem = f"It imports {obstacles[first]}, which does not check."
                yield self._as_text(first, problem, self._unimportable[obstacles[first]])
            if batch := self._batch(obstacles, warm=True) or self._batch(obstacles, warm=False):
                yield from self._import(batch)
            elif first:
                yield self._load_alone(first)

    def _path(self, module: str) -> Path:
        return self._path_for_agda(self._sources[module])

    def _read_text(self, module: str) -> str:
        return source_text(self._sources[module].content(self._path(module)))

    def _obstacles(self) -> dict[str, str]:
        """For each module that cannot load because of an import, the module at fault."""
        found: dict[str, str] = {}
        for name, source in self._sources.items() if self._unimportable else ():
            for each in source.imports:
                if each in found or each in self._unimportable:
                    found[name] = found.get(each, each)
        return found

    def _batch(self, obstacles: Collection[str], warm: bool) -> list[str]:
        """Waiting modules that can be imported, with all the waiting ones that they import."""
        batch: list[str] = []
        held = set(obstacles)
        for name, source in self._sources.items():
            if not held.isdisjoint(source.imports):
                held.add(name)
            elif name in self._waiting and name not in held:
                has_room = len(batch) < (_WARM_BATCH if warm else _COLD_BATCH)
                has_room = has_room and (not warm or self._is_compiled(name))
                if has_room and name not in self._unimportable and not self._has_holes(name):
                    batch.append(name)
                else:
                    held.add(name)
        return batch

    def _import(self, batch: Sequence[str]) -> Iterator[Outcome]:
        """Settles at least one module, or learns of one that cannot be imported."""
        options = [each for name in batch for each in self._options(name)]
        try:
            error = self._linker.import_all(batch, options).error
        except ToolFailure as failure:
            if failure.details["event"] == "spawn-failure":
                raise
            error, culprit = failure.cause, self._linker.at_work
            if culprit in self._sources and failure.details["event"] == "timeout":
                self._unimportable[culprit] = True
                if culprit in self._waiting:
                    yield self._as_text(culprit, f"{error}. {failure.remedy}")
                return
        else:
            place = find_place(error) if error else None
            culprit = self._module_at(place.file) if place else ""
        if error is None:
            yield from self._imported(batch)
        elif culprit in self._sources and culprit not in self._unimportable:
            self._unimportable[culprit] = not _MACHINE_FAULT.search(error)
        elif len(batch) > 1:  # Two modules that cannot meet, as when both bind one builtin.
            yield from self._import(batch[: len(batch) // 2])
        else:
            yield self._load_alone(batch[0])

    def _options(self, name: str) -> list[str]:
        return [*self._sources[name].library.options, *options_in(self._text(name))]

    def _imported(self, batch: Sequence[str]) -> Iterator[Outcome]:
        """All links come first, since a question about types loads another root."""
        name = batch[0]
        try:
            links = {}
            for name in batch:
                links[name] = links_in(self._linker.highlighting(self._path(name)), self._module_at)
            for name in batch:
                yield self._resolved(name, links.pop(name), None)
        except ToolFailure as failure:
            yield self._after(failure, name)

    def _load_alone(self, name: str) -> Outcome:
        try:
            loaded: Loaded = self._linker.load(self._path(name))
            if loaded.error is None:
                if loaded.complaint is None:
                    self._unimportable.pop(name, None)
                links = links_in(loaded.messages, self._module_at)
                return self._resolved(name, links, loaded.complaint)
        except ToolFailure as failure:
            if failure.details["event"] == "spawn-failure":
                raise
            outcome = self._after(failure, name)
        else:
            lasts = bool(find_place(loaded.error)) and not _MACHINE_FAULT.search(loaded.error)
            outcome = self._as_text(name, loaded.error, lasts)
        self._unimportable[name] = outcome.lasts
        return outcome

    def _after(self, failure: ToolFailure, name: str) -> Outcome:
        return self._as_text(name, f"{failure.cause}.", isinstance(failure, LimitReached))

    def _resolved(self, name: str, links: Mapping[int, Link], complaint: str | None) -> Outcome:
        text = self._text(name)
        if not links and lex(code_of(self._sources[name].file, text)):
            return self._as_text(name, "Agda gave no links for it.", lasts=False)
        reading = read_module(
            name,
            self._sources[name].file,
            text,
            self._known,
            status="open" if complaint else "checked",
            problem=complaint and self._brief(complaint, name),
            inherited=self._sources[name].library.options,
            links=links,
            ask=partial(self._linker.types_of, name, self._options(name)),
        )
        del self._waiting[name]
        return Outcome(reading)

    def _as_text(self, name: str, problem: str, lasts: bool = True) -> Outcome:
        del self._waiting[name]
        file, problem = self._sources[name].file, self._brief(problem, name)
        return Outcome(
            read_module(name, file, self._text(name), self._known, problem=problem), lasts
        )

    def _brief(self, message: str, name: str) -> str:
        root = str(self._path(name)).removesuffix(self._sources[name].file)
        return " ".join(message.replace(root, "").split())[:_PROBLEM_CHARACTERS]

    def _module_at(self, path: str) -> str:
        """Agda may have resolved links in the path. A stranger is known by its file's name."""
        if path not in self._modules:
            real, name = os.path.realpath(path), Path(path).name
            namesakes = (each for each in self._sources.values() if each.path.name == name)
            same = (
                each.module
                for each in namesakes
                if real in map(os.path.realpath, (each.path, self._path(each.module)))
            )
            self._modules[path] = next(same, f"({name.partition('.')[0]})")
        return self._modules[path]
