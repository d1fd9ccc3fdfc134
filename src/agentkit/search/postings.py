"""Inverted lists in flat arrays, so that a cold process reads them without building anything.

A term is stored as its checksum. Two terms that share one only blur a score, or add a candidate.
"""

import math
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Array = NDArray[Any]

# The usual constants of BM25.
SATURATION = 1.2
LENGTH_EFFECT = 0.75


def key_of(term: str) -> int:
    return zlib.crc32(term.encode(errors="replace"))


def keys_of(terms: Iterable[str]) -> list[int]:
    return sorted(set(map(key_of, terms)))


class Counts(Struct, frozen=True, array_like=True):
    """How often each term is in each of a module's rows. Bytes, which are quick to join."""

    lengths: bytes
    """The number of different terms in each row."""
    keys: bytes
    counts: bytes

    @classmethod
    def of(cls, rows: Iterable[Iterable[str]]) -> "Counts":
        tallies = [Counter(row) for row in rows]
        return cls(
            np.array([len(each) for each in tallies], "<u4").tobytes(),
            np.array([key_of(term) for each in tallies for term in each], "<u4").tobytes(),
            bytes(min(count, 255) for each in tallies for count in each.values()),
        )


def joined(modules: Sequence[Counts]) -> tuple[Array, Array, Array]:
    """The row, key and count of each entry, in the order of the rows."""
    lengths = np.frombuffer(b"".join(each.lengths for each in modules), "<u4")
    return (
        np.repeat(np.arange(len(lengths), dtype=np.int32), lengths),
        np.frombuffer(b"".join(each.keys for each in modules), "<u4"),
        np.frombuffer(b"".join(each.counts for each in modules), np.uint8),
    )


class Postings(Struct, frozen=True, array_like=True):
    keys: Array
    starts: Array
    """Where each key's entries begin, and at last where they all end."""
    rows: Array
    counts: Array
    damping: Array
    """For each row, what BM25 adds to a count because of the row's length."""
    norms: Array
    """For each row, the length of its vector of idf weights."""

    @classmethod
    def of(cls, rows: Array, keys: Array, counts: Array, size: int) -> "Postings":
        # One number for each entry, since numpy sorts values far faster than it ranks them.
        # It has 32 bits of key, 23 of row and 8 of count.
        packed = (keys.astype(np.int64) << 31) | (rows.astype(np.int64) << 8) | counts
        packed.sort()
        keys, rows = (packed >> 31).astype(np.uint32), ((packed >> 8) & 0x7FFFFF).astype(np.int32)
        counts = packed.astype(np.uint8)
        firsts = np.flatnonzero(np.diff(keys.astype(np.int64), prepend=-1))
        starts = np.append(firsts, len(keys)).astype(np.int32)
        holders = np.diff(starts)
        lengths = np.bincount(rows, counts, size)
        usual = lengths.sum() / max(np.count_nonzero(lengths), 1) or 1
        damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * lengths / usual)
        idf = np.log1p((size - holders + 0.5) / (holders + 0.5))
        norms = np.sqrt(np.bincount(rows, np.repeat(idf**2, holders), size)) + 1e-6
        return cls(keys[firsts], starts, rows, counts, damping.astype("f4"), norms.astype("f4"))

    def rows_with(self, key: int) -> Array:
        return self.rows[self._entries(key)]

    def holding(self, terms: Iterable[str]) -> Array:
        """For each row, whether it has any of them."""
        found = np.zeros(len(self.norms), bool)
        for key in keys_of(terms):
            found[self.rows_with(key)] = True
        return found

    def bm25(self, keys: Iterable[int]) -> Array:
        scores = np.zeros(len(self.norms), np.float32)
        for entries in map(self._entries, keys):
            rows, counts = self.rows[entries], self.counts[entries].astype(np.float32)
            gain = counts * (SATURATION + 1) / (counts + self.damping[rows])
            scores[rows] += self._idf(len(rows)) * gain
        return scores

    def cosine(self, keys: Iterable[int]) -> Array:
        """Of idf vectors, in which a term counts once."""
        shared, length = self._shared(keys)
        cosines: Array = shared / self.norms / math.sqrt(length)
        return cosines

    def coverage(self, keys: Iterable[int]) -> Array:
        """How much of each row's vector the keys account for."""
        shares: Array = (self._shared(keys)[0] / self.norms**2).clip(max=1)
        return shares

    def _shared(self, keys: Iterable[int]) -> tuple[Array, float]:
        scores, length = np.zeros(len(self.norms), np.float32), 1e-6
        for rows in map(self.rows_with, keys):
            if len(rows):
                weight = self._idf(len(rows)) ** 2
                scores[rows] += weight
                length += weight
        return scores, length

    def _idf(self, holders: int) -> float:
        return math.log1p((len(self.norms) - holders + 0.5) / (holders + 0.5))

    def _entries(self, key: int) -> slice:
        at = int(self.keys.searchsorted(np.uint32(key)))
        if at == len(self.keys) or self.keys[at] != key:
            return slice(0)
        return slice(self.starts[at], self.starts[at + 1])


def best(scores: Array, allowed: Array, count: int) -> Array:
    """The allowed rows with the highest scores, the best first. The earlier row wins a tie."""
    rows = np.flatnonzero(allowed)
    if 0 < count < len(rows):
        rows = rows[scores[rows] >= np.partition(scores[rows], -count)[-count]]
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]
