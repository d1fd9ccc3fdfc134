"""The names that a Narya file exports, and what an import's modifier leaves of them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from agentkit.checkers.declarations import Declaration, Known, Opening

Namespace = Mapping[str, str]
"""The full name that each spelling stands for."""
ROOT = "."


class UnreadableModifier(Exception):
    pass


def written_name(declaration: Declaration) -> str:
    """As Narya knows it: with its sections, and without its file."""
    return declaration.name.removeprefix(f"{declaration.module}.").partition("@")[0]


class Exports:
    """It remembers what it has read, so ask only about modules whose readings are final."""

    def __init__(self, known: Known) -> None:
        self._known = known
        self._parts = cache(self._parts_of)

    def of(self, module: str) -> Namespace:
        """Empty for a module that is not known. Where two names meet, the later one wins."""
        latest_first: list[Namespace] = []
        waiting: list[Namespace | str] = [module]
        seen = set()
        while waiting:
            if not isinstance(part := waiting.pop(), str):
                latest_first.append(part)
            elif part not in seen:
                seen.add(part)
                waiting += self._parts(part)
        names: dict[str, str] = {}
        for each in reversed(latest_first):
            names.update(each)
        return names

    def _parts_of(self, module: str) -> list[Namespace | str]:
        """In the file's order: runs of names, and the modules that it exports whole."""
        if (reading := self._known.outline(module)) is None:
            return []
        found: list[Declaration | Opening] = [*reading.module.declarations, *reading.openings]
        names: dict[str, str] = {}
        parts: list[Namespace | str] = [names]
        for each in sorted(found, key=lambda each: each.line):
            if isinstance(each, Declaration):
                names[written_name(each)] = each.name
            elif each.public and each.using is None:
                parts += each.module, (names := {})
            elif each.public:
                names |= {here: f"{each.module}.{there}" for there, here in each.renaming}
        return parts


def beneath(names: Namespace, path: str) -> Namespace:
    """Those in a namespace, without its prefix."""
    if path == ROOT:
        return names
    return {name[len(path) + 1 :]: full for name, full in names.items() if _is_in(name, path)}


def prefixed(names: Namespace, path: str) -> Namespace:
    if path == ROOT:
        return names
    return {f"{path}.{name}" if name else path: full for name, full in names.items()}


def modified(names: Namespace, modifier: Sequence[str]) -> Namespace:
    """`modifier` is what follows the `|` of an import, if anything does."""
    words = iter(modifier or ["id"])
    try:
        return _modified(names, next(words), words)
    except StopIteration:
        raise UnreadableModifier from None


def _modified(names: Namespace, word: str, rest: Iterator[str]) -> Namespace:
    match word:
        case "all" | "id":
            return names
        case "none":
            return {}
        case "only":
            return prefixed(beneath(names, path := next(rest)), path)
        case "except":
            return _without(names, next(rest))
        case "in":
            inner = _modified(beneath(names, path := next(rest)), next(rest), rest)
            return {**_without(names, path), **prefixed(inner, path)}
        case "renaming":
            old, new = next(rest), next(rest)
            return {**_without(_without(names, old), new), **prefixed(beneath(names, old), new)}
        case "seq" | "union":
            result = names if word == "seq" else {}
            while (step := next(rest)) != ")":
                if step not in ("(", ",") and word == "seq":
                    result = _modified(result, step, rest)
                elif step not in ("(", ","):
                    result = {**result, **_modified(names, step, rest)}
            return result
    raise UnreadableModifier


def _without(names: Namespace, path: str) -> Namespace:
    return {name: full for name, full in names.items() if not _is_in(name, path)}


def _is_in(name: str, path: str) -> bool:
    return path in (ROOT, name) or name.startswith(f"{path}.")
