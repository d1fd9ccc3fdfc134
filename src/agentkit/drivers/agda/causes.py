"""Two causes that Agda's messages leave unsaid: a missing instance, and an opaque definition."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from agentkit.checkers.diagnostics import Diagnostic
from agentkit.drivers.agda.source import Source
from agentkit.drivers.agda.statements import read_statements, spells
from agentkit.drivers.types import Cause, Place, Span
from agentkit.stamps import Stamp, stamp_of

_NO_INSTANCE = re.compile(r"No instance of type (.+?) was found in scope")
_UNRESOLVED = re.compile(r"Resolve instance argument \S+ : (.+?) (?:Candidates|\(stuck|\(blocked)")
_MISMATCH = re.compile(r"\s!=<?\s| are not equal")
_ADVICE = {
    "opaque": "Put the proof in a block `opaque unfolding {0}`, or use a lemma about it.",
    "abstract": "Put the proof in an `abstract` block of that module, or use a lemma about it.",
}


def find_causes(diagnostics: Iterable[Diagnostic], sources: Collection[str]) -> tuple[Cause, ...]:
    """`sources` are the files of the modules that Agda read."""
    causes: list[Cause] = []
    for diagnostic in diagnostics:
        claim = " ".join(diagnostic.message.partition("\nwhen ")[0].split())
        if instance := _NO_INSTANCE.search(claim) or _UNRESOLVED.search(claim):
            causes.append(_missing_instance(instance[1], sources, instance.re is _NO_INSTANCE))
        elif _MISMATCH.search(claim):
            causes += _sealed_names(claim.partition(" of type ")[0], sources)
    return tuple(dict.fromkeys(causes))


def _missing_instance(type_: str, sources: Collection[str], is_absent: bool) -> Cause:
    if not is_absent:
        advice = "Give it explicitly in `⦃ ⦄`, or make the type more exact."
        return Cause("instance", type_, f"Agda cannot choose an instance of `{type_}`. {advice}")
    message = f"No instance of `{type_}` is in scope. Declare one, or open the module that has one."
    name = re.escape(type_.split()[0].rpartition(".")[2])
    deriving = re.compile(rf"(?m)^ *(derive-?{name}) +:")
    for path in sources:
        if macro := deriving.search(_read(path).decode(errors="replace")):
            return Cause("instance", type_, f"{message} `{macro[1]}` ({path}) may derive it.")
    return Cause("instance", type_, message)


def _sealed_names(claim: str, sources: Collection[str]) -> Iterator[Cause]:
    words = {each.rpartition(".")[2] for each in re.findall(r"[^\s(){}]+", claim)}
    for path in sorted(sources):
        for name, keyword, place in _sealed(path, stamp_of(path)):
            if spells(words, name):
                message = f"`{name}` is {keyword}, so Agda does not unfold it here."
                yield Cause(keyword, name, f"{message} {_ADVICE[keyword].format(name)}", place)


@lru_cache(maxsize=4096)
def _sealed(path: str, _stamp: Stamp | None) -> list[tuple[str, str, Place]]:
    """The names that a file declares in `opaque` and `abstract` blocks."""
    content = _read(path)
    if not any(keyword.encode() in content for keyword in _ADVICE):
        return []
    return [
        (name, outer.opening, Place(path, Span(statement.start, statement.end)))
        for statement in read_statements(Path(path), Source(content)).descendants()
        for name in statement.declared
        for outer in statement.ancestors()
        if outer.opening in _ADVICE and not any(each.is_clause for each in statement.ancestors())
    ]


def _read(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError:
        return b""
