"""The ranker's weights: those that ship, a project's own, and how to fit more."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from agentkit.errors import FileError
from agentkit.files import read_text, write_atomically
from agentkit.search.postings import Array

_PENALTY = 0.1
_STEPS = 12


class Weights(Struct, frozen=True, forbid_unknown_fields=True):
    """Each is the weight of a feature and then that of its square root."""

    wording: tuple[float, float]
    """BM25 over the words and names of the statements, as a share of the best."""
    overlap: tuple[float, float]
    """How much the names and the structure of the statements and their parameters overlap."""
    votes_by_wording: tuple[float, float]
    """How many of the proofs with the likest words, names and structure use it."""
    votes_by_names: tuple[float, float]
    """The same by names alone, with those of the parameters."""
    nearness: tuple[float, float]
    """One over the square root of how many declarations above the goal it is."""

    def vector(self) -> Array:
        return np.array(msgspec.structs.astuple(self), np.float32).T.ravel()


# Fitted on standard-library 2.3's proofs alone. `benchmarks/search.py` fits them again.
SHIPPED = Weights((3.01, -1.77), (0.96, 0.97), (0.86, 6.25), (-2.04, 1.81), (2.77, 0.6))


def read_weights(path: Path) -> Weights:
    try:
        return msgspec.json.decode(read_text(path), type=Weights)
    except msgspec.DecodeError as error:
        remedy = "Write it again with `agentkit bench retrieval --fit FILE`."
        raise FileError(path, None, f"holds no ranking weights ({error})", remedy) from error


def write_weights(path: Path, weights: Weights) -> None:
    write_atomically(path, msgspec.json.format(msgspec.json.encode(weights)) + b"\n")


def fit_weights(examples: Sequence[tuple[Array, Array]]) -> Weights:
    """Each example has its candidates' expanded features, and a mask of the right ones.

    The loss is the cross-entropy of a softmax over each example's candidates. It is convex, so
    Newton's method needs few steps.
    """
    weights = np.zeros(len(SHIPPED.vector()))
    for _ in range(_STEPS):
        slope, curvature = _PENALTY * weights, _PENALTY * np.eye(len(weights))
        for features, right in examples:
            scores = weights @ features
            chances = np.exp(scores - scores.max())
            chances /= chances.sum()
            expected = features @ chances
            slope += expected - features[:, right].mean(axis=1)
            curvature += (features * chances) @ features.T - np.outer(expected, expected)
        step = np.linalg.solve(curvature, slope)
        weights -= step / max(1, np.linalg.norm(step) / 2)  # A long step overshoots.
    return Weights(*((round(float(a), 2), round(float(b), 2)) for a, b in weights.reshape(2, -1).T))
