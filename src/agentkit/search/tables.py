"""The sheets of all modules, joined into columns. A row is one declaration."""

from collections.abc import Mapping

import msgspec
import numpy as np
from msgspec import Struct

from agentkit.search.postings import Array, Postings, joined, key_of
from agentkit.search.sheets import Sheet

_LONGEST_ALIAS_CHAIN = 8


class Tables(Struct, frozen=True, kw_only=True):
    digest: str
    """Of the index."""
    modules: list[str]
    options: list[tuple[str, ...]]
    """Each module's."""
    names: list[str]
    module_of: Array
    lines: Array
    traits: Array
    original_of: Array
    """The row that an alias stands for. Any other row stands for itself."""
    in_statements: Array
    """How many statements name the row."""
    in_proofs: Array
    labels: Postings
    """The stems of the name, the type and the module."""
    docs: Postings
    shapes: Postings
    statements: Postings
    """The words of the name and the type, and the rows that the type names."""
    surroundings: Postings
    """The rows that the type and its parameters name."""
    proof_starts: Array
    proof_uses: Array
    """The rows that each proof names, from its entry in `proof_starts` to the next."""
    shape_starts: Array
    packed_shapes: memoryview
    # Few searches need these, so they stay packed until one does.
    packed_types: bytes
    packed_operators: bytes
    packed_reexports: bytes


def join_sheets(digest: str, sheets: Mapping[str, Sheet]) -> Tables:
    parts = list(sheets.values())
    names = [name for each in parts for name in each.names]
    size = len(names)
    counts = {
        table: joined([each.counts[table] for each in parts])
        for table in ("labels", "docs", "shapes", "words", "names", "context", "proofs")
    }
    original_of = _originals(names, [name for each in parts for name in each.originals])
    name_keys = np.fromiter(map(key_of, names), np.uint32, size)
    named, around, used = (
        _links(*counts[table][:2], name_keys, original_of)
        for table in ("names", "context", "proofs")
    )
    shapes = [shape for each in parts for shape in each.shapes]
    operators = [operator for each in parts for operator in each.operators]
    rows, keys, tallies = map(np.concatenate, zip(counts["words"], _entries(named), strict=True))
    return Tables(
        digest=digest,
        modules=list(sheets),
        options=[each.options for each in parts],
        names=names,
        module_of=np.repeat(np.arange(len(parts), dtype="i4"), [len(each.names) for each in parts]),
        lines=np.array([line for each in parts for line in each.lines], "i4"),
        traits=np.array([traits for each in parts for traits in each.traits], "u1"),
        original_of=original_of,
        in_statements=np.bincount(named[1], minlength=size).astype("i4"),
        in_proofs=np.bincount(used[1], minlength=size).astype("i4"),
        labels=Postings.of(*counts["labels"], size),
        docs=Postings.of(*counts["docs"], size),
        shapes=Postings.of(*counts["shapes"], size),
        statements=Postings.of(rows, keys, tallies, size),
        surroundings=Postings.of(*_entries(_distinct(*np.hstack([named, around]))), size),
        proof_starts=used[0].searchsorted(np.arange(size + 1)).astype("i4"),
        proof_uses=used[1].astype("i4"),
        shape_starts=np.cumsum([0, *map(len, shapes)]),
        packed_shapes=memoryview(b"".join(shapes)),
        packed_types=msgspec.msgpack.encode([text for each in parts for text in each.types]),
        packed_operators=msgspec.msgpack.encode(operators),
        packed_reexports=msgspec.msgpack.encode([each.reexports for each in parts]),
    )


def _originals(names: list[str], originals: list[str]) -> Array:
    row_of = {name: row for row, name in enumerate(names)}
    steps = np.array([row_of.get(name, row) for row, name in enumerate(originals)], "i4")
    rows: Array = steps
    for _ in range(_LONGEST_ALIAS_CHAIN):
        rows = steps[rows]
    return rows


def _links(users: Array, keys: Array, name_keys: Array, original_of: Array) -> Array:
    """Two lines: each user, and the row that it names. Names that are not indexed are dropped."""
    order = np.argsort(name_keys)
    found = order[name_keys[order].searchsorted(keys).clip(max=len(order) - 1)]
    known = (name_keys[found] == keys) & (original_of[found] != users)
    return _distinct(users[known], original_of[found[known]])


def _distinct(users: Array, used: Array) -> Array:
    pairs = np.sort(users.astype(np.int64) << 32 | used)
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    return np.stack([pairs >> 32, pairs & 0xFFFFFFFF])


def _entries(links: Array) -> tuple[Array, Array, Array]:
    """A named row is a term whose key is the row's number."""
    return links[0], links[1], np.ones(links.shape[1], np.uint8)
