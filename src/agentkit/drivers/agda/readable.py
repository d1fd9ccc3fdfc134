"""Agda's printed types, as a person would write them."""

from dataclasses import replace

from agentkit.drivers.agda.loaded import LoadedFile
from agentkit.drivers.agda.spelling import (
    ANONYMOUS,
    QUALIFIED,
    home_module,
    meanings_of,
    stands_for,
)
from agentkit.drivers.errors import Rejection
from agentkit.drivers.types import Hole


def readable(file: LoadedFile, hole: Hole | None, text: str) -> str:
    """Without the path of each name's file, unless the rest would be read as another name."""
    shorter = {}
    for name in set(QUALIFIED.findall(text)):
        if module := home_module(name, file.process.modules):
            shorter[name] = ANONYMOUS.sub("", name.removeprefix(f"{module}."))
    spellings = list(shorter.values())
    unique = {
        name: short
        for name, short in shorter.items()
        if spellings.count(short) == 1 and not _means_another(file, hole, name, short)
    }
    return QUALIFIED.sub(lambda found: unique.get(found[0], found[0]), text)


def _means_another(file: LoadedFile, hole: Hole | None, name: str, short: str) -> bool:
    known, key = file.load.clashes, (hole.span if hole else None, name)
    if key not in known:
        if not (held := file.process.load) or (held.error and not held.cut_at):
            return True  # It is not worth a reload to know.
        # After a detour Agda holds the file with a small edit, whose scope will do.
        current = replace(file, load=held)
        try:
            meanings = meanings_of(
                current, hole if hole and hole.span in held.goals else None, short
            )
        except Rejection:
            return True
        known[key] = bool(meanings) and not any(stands_for(each, name) for each in meanings)
    return known[key]
