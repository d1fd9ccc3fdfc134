"""The flags that changed, of a module or of a whole library."""

from collections.abc import Iterator, Sequence

from agentkit.index.index import Index
from agentkit.runs.review import Change


def option_changes(base: Index, head: Index) -> Iterator[Change]:
    libraries = {each.library.name: each.library.options for each in base.entries.values()}
    for name, entry in head.entries.items():
        library = entry.library
        if not _are_equal(before := libraries.pop(library.name, library.options), library.options):
            yield _change(library.name, before, library.options)
        if library.is_own and (old := base.entries.get(name)) and old.digest != entry.digest:
            before, after = base.module(name).options, head.module(name).options
            if not _are_equal(before, after):
                text = head.reading(name).text
                line = text.count("\n", 0, max(0, text.find("OPTIONS"))) + 1
                yield _change(name, before, after, entry.file, line)


def _are_equal(before: Sequence[str], after: Sequence[str]) -> bool:
    """Order counts only between an option and its opposite."""

    def subject(option: str) -> str:
        return option.replace("--no-", "--").replace("--without-", "--with-").partition("=")[0]

    return sorted(before, key=subject) == sorted(after, key=subject)


def _change(
    name: str,
    before: Sequence[str],
    after: Sequence[str],
    file: str | None = None,
    line: int | None = None,
) -> Change:
    return Change(
        name=name,
        kind="options",
        file=file,
        line=line,
        before=" ".join(before),
        after=" ".join(after),
    )
