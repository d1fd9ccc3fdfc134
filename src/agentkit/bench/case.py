"""One obligation at a station: its holes, and what in the library would give them away."""

from collections.abc import Iterable
from functools import cached_property

from agentkit.bench.station import Station
from agentkit.bench.suite import MINED_TAG, Problem
from agentkit.checkers.declarations import NOTHING_KNOWN, Known, Reading
from agentkit.drivers.errors import Refusal


class Case:
    def __init__(self, station: Station, problem: Problem) -> None:
        self.station = station
        self.problem = problem
        self.place = station.place_of(problem)
        self.given = self.as_text(problem.content)
        row = problem.obligation
        outermost = [each for each in self.given.module.declarations if not each.local]
        self.holes = [each for each in outermost if "hole" in each.marks]
        """The definitions to complete."""
        if not any(f".{each.name}".endswith(f".{row.hole}") for each in self.holes):
            raise Refusal(
                f"{problem.path.name} has no definition `{row.hole}` with a hole",
                f"Mend the file, or the row `{row.id}`.",
            )

    def as_text(self, content: bytes, known: Known = NOTHING_KNOWN) -> Reading:
        """What can be read of such a file without the checker."""
        file = self.station.project.root / self.place.file
        return self.station.driver.reader().read_text(file, content, known=known)

    @cached_property
    def originals(self) -> tuple[str, ...]:
        """The library's own lemmas for the holes."""
        row, index = self.problem.obligation, self.station.index
        names = row.tagged("restates") or (f"{row.module}.{row.hole}",)
        found = (index.get(index.original(each)) for each in names)
        return tuple(dict.fromkeys(e.name for e in found if e and e.kind != "constructor"))

    @cached_property
    def twins(self) -> tuple[str, ...]:
        """The library's other lemmas that say the same."""
        row, station = self.problem.obligation, self.station
        if MINED_TAG in row.tags:  # The search is slow, and was made then.
            return row.tagged("twin")
        lemmas, holder = list(filter(None, map(station.index.get, self.originals))), None
        if not lemmas:  # The obligation's own statement has to serve, with its names guessed.
            reading = self.as_text(self.problem.content, station.known)
            holder = station.index.with_module(reading, self.place.file)
            lemmas = list(filter(None, (holder.get(each.name) for each in self.holes)))
        found = (twin.name for each in lemmas for twin in station.twins.of(each, holder))
        return tuple(each for each in dict.fromkeys(found) if each not in self.originals)

    @cached_property
    def needed(self) -> set[str]:
        """The modules that the obligation and its gold import, however indirectly."""
        imports = self.station.driver.reader().imports
        texts = self.problem.content, self.problem.gold
        return self.with_imports(name for each in texts for name in imports(self.place.file, each))

    @cached_property
    def hidden(self) -> set[str]:
        """What a solver's copy lacks. A module that is needed, or a dependency's, has to stay."""
        index = self.station.index
        own = {each for each in self._holders if index.entries[each].library.is_own} - self.needed
        return own.union(*map(index.importers_of, own))

    @property
    def original_in_view(self) -> bool | None:
        """None where no lemma of the library is known to say the same."""
        return not self._holders <= self.hidden if self._holders else None

    def with_imports(self, modules: Iterable[str]) -> set[str]:
        direct = set(modules)
        return direct.union(*map(self.station.index.imported_by, direct))

    @cached_property
    def _holders(self) -> set[str]:
        found = map(self.station.index.get, (*self.originals, *self.twins))
        return {each.module for each in found if each}
