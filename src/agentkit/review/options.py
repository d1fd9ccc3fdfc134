"""The flags that changed, of a module or of a whole library."""

from collections.abc import Iterator, Mapping, Sequence

from agentkit.index.index import Index
from agentkit.runs.review import Change


def option_changes(base: Index, head: Index, old_modules: Mapping[str, str]) -> Iterator[Change]:
    """`old_modules` says what the base called each module that was renamed."""
    libraries = {each.library.name: each.library for each in base.entries.values()}
    compared = set()
    for name, entry in head.entries.items():
        library, old = entry.library, base.entries.get(old_modules.get(name, name))
        # By its modules first, so that a library's new name hides nothing.
        was = old.library if old else libraries.get(library.name, library)
        if (was, library) not in compared and not _are_equal(was.options, library.options):
            yield _change(library.name, was.options, library.options)
        compared.add((was, library))
        if library.is_own and old and old.digest != entry.digest:
            before, after = base.module(old.name).options, head.module(name).options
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
