"""Narya's command line."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_TAKE_A_VALUE = frozenset({
    "-arity", "-direction", "-e", "-exec", "-fake-interact", "-modalcells", "-modalities", "-modes",
    "-variables",
})  # fmt: skip
_OF_ONE_RUN = frozenset({
    "-", "-e", "-exec", "-fake-interact", "-i", "-interactive", "-no-reformat", "-proofgeneral",
    "-source-only", "-use-ansi", "-v", "-verbose",
})  # fmt: skip
_EMACS_VARIABLE = re.compile(r"[^\n]*-\*-[^\n]*narya-prog-args: *\(([^)\n]*)\)")


class Arguments(NamedTuple):
    files: tuple[str, ...]
    flags: tuple[str, ...]
    """Those that choose the type theory and its notation, and so hold for any run."""


def read_arguments(arguments: Iterable[str]) -> Arguments:
    files, flags, words = [], [], iter(arguments)
    for word in words:
        value = [next(words, "")] if word in _TAKE_A_VALUE else []
        if not word.startswith("-"):
            files.append(word)
        elif word.partition("=")[0] not in _OF_ONE_RUN:
            flags += [word, *value]
    return Arguments(tuple(files), tuple(flags))


def flags_asked_for(text: str) -> tuple[str, ...]:
    """Those that a file's first line sets for ProofGeneral."""
    found = _EMACS_VARIABLE.match(text)
    return read_arguments(re.findall(r'"([^"]*)"', found[1])).flags if found else ()
