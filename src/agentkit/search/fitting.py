"""Asks Agda whether a lemma, with some arguments, has a hole's type."""

from collections.abc import Iterator
from typing import NamedTuple

from agentkit.drivers.base import Session
from agentkit.drivers.types import Hole
from agentkit.search.patterns.applying import Application, arities
from agentkit.search.patterns.shape import Shape
from agentkit.search.results import Fit

# The index cannot unfold every type, so a lemma may take more arguments than it seems to.
_UNSEEN_ARGUMENTS = 3


class Lemma(NamedTuple):
    shape: Shape
    application: Application | None
    variables: tuple[str, ...]
    """Those of the hole."""


class Fitting(NamedTuple):
    fits: Fit
    term: str | None


def fit(session: Session, hole: Hole, name: str, lemma: Lemma) -> Fitting:
    """`yes` only if nothing is left unsolved, and `no` only if Agda rejects every arity."""

    def attempt(arguments: tuple[str, ...]) -> Fitting:
        [found] = session.try_terms(hole, [" ".join([name, *arguments])])
        if found.fits == "no":
            return Fitting("no", None)
        return Fitting("yes" if found.fits == "yes" else "undecided", found.term)

    guessed = Fitting("no", None)
    for arguments in _guesses(lemma.application):
        if (guessed := attempt(arguments)).fits != "no":
            break
    if guessed.fits == "yes":
        return guessed
    for count in _counts(lemma.shape):
        if (blank := attempt(("_",) * count)).fits == "no":
            continue
        can_fill = blank.fits != "yes" and 0 < count <= len(lemma.variables)
        if can_fill and (filled := attempt(lemma.variables[-count:])).fits == "yes":
            return filled
        return blank if blank.fits == "yes" or guessed.fits == "no" else guessed
    return guessed


def _guesses(application: Application | None) -> Iterator[tuple[str, ...]]:
    if application:
        parameters, arguments = application.parameters, application.arguments
        # The file may have opened any of the outer modules with its arguments.
        yield from dict.fromkeys(parameters[n:] + arguments for n in range(len(parameters) + 1))


def _counts(shape: Shape) -> list[int]:
    """The likeliest first."""
    parameters, arguments = arities(shape)
    every = range(parameters + arguments + _UNSEEN_ARGUMENTS + 1)
    return list(dict.fromkeys([parameters + arguments, arguments, *every]))
