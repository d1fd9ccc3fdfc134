"""The surveyed files, hashed and put in the order of their imports."""

import hashlib
from collections.abc import Iterator, Mapping

from agentkit.drivers.reader import Reader, SourceFile, SourceLibrary, Survey
from agentkit.index.manifest import Manifest
from agentkit.sources.roles import PathRoles
from agentkit.stamps import Stamp, stamp_of


class Sources:
    def __init__(
        self, survey: Survey, reader: Reader, roles: PathRoles, last: Manifest | None
    ) -> None:
        self.stamps: dict[str, Stamp | None] = {path: stamp_of(path) for path in survey.watched}
        self.skipped = list(survey.skipped)
        self._reader = reader
        self._last_stamps = last.stamps if last else {}
        self._last = {each.entry.name: each for each in last.records} if last else {}
        found: dict[str, SourceFile] = {}
        for library in sorted(survey.libraries, key=lambda each: not each.is_own):
            for source in self._files(library):
                if (first := found.setdefault(source.module, source)) is not source:
                    self.skipped.append(f"{source.path}: {first.path} has the same module name.")
        # A generated `Everything` declares nothing, and one clone has it where another has not.
        imported = {name for each in found.values() for name in each.imports}
        for name, each in list(found.items()):
            if each.library.is_own and name not in imported and roles.is_generated(each.file):
                del found[name]
        rank = {library: number for number, library in enumerate(survey.libraries)}
        roots = sorted(found, key=lambda name: (rank[found[name].library], name))
        self.files = {name: found[name] for name in _imports_first(roots, found)}

    def _files(self, library: SourceLibrary) -> Iterator[SourceFile]:
        for module, file in library.files.items():
            path = f"{library.root}/{file}"
            stamp = self.stamps[path] = stamp_of(path)
            last = self._last.get(module)
            is_same_file = last and f"{last.entry.library.root}/{last.entry.file}" == path
            if last and is_same_file and self._last_stamps.get(path) == stamp:
                yield SourceFile(module, library, file, last.source_digest, last.entry.imports)
                continue
            try:
                content = (library.root / file).read_bytes()
            except OSError as error:
                self.skipped.append(f"{path}: {error.strerror}.")
                continue
            digest = hashlib.sha256(content).hexdigest()
            yield SourceFile(module, library, file, digest, self._reader.imports(file, content))


def _imports_first(roots: list[str], files: Mapping[str, SourceFile]) -> Iterator[str]:
    """Unlike `graphlib`, this bears a cycle, which is a fault for the prover to name."""
    seen: set[str] = set()
    path = [("", iter(roots))]
    while path:
        name = next((each for each in path[-1][1] if each in files and each not in seen), None)
        if name is not None:
            seen.add(name)
            path.append((name, iter(files[name].imports)))
        elif finished := path.pop()[0]:
            yield finished
