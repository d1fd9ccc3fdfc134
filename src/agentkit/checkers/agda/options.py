"""Agda's options and pragmas, from 2.6.2 to 2.9, sorted by what `agda --safe` makes of them.

The safe ones are listed, so whatever a later Agda adds is reported until it is entered here.
`tests/checkers/test_agda_safe.py` holds the lists against each Agda that it finds.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

SAFE_PRAGMAS = frozenset(
    {"BUILTIN", "CATCHALL", "DISPLAY", "ETA_EQUALITY", "FOREIGN", "IMPOSSIBLE", "INCOHERENT"}
    | {"INJECTIVE_FOR_INFERENCE", "INLINE", "LINE", "MEASURE", "NOINLINE", "NOT_PROJECTION_LIKE"}
    | {"OPTIONS", "OVERLAPPABLE", "OVERLAPPING", "OVERLAPS", "STATIC"}
    | {"WARNING_ON_IMPORT", "WARNING_ON_USAGE"}
    # `--safe` refuses this one, but it changes only compiled programs, and no proof.
    | {"COMPILE"}
)
UNSAFE_PRAGMAS = frozenset(
    {"ETA", "INJECTIVE", "NON_COVERING", "NON_TERMINATING", "NO_POSITIVITY_CHECK"}
    | {"NO_TERMINATION_CHECK", "NO_UNIVERSE_CHECK", "POLARITY", "REWRITE", "TERMINATING"}
)


def _options(names: str) -> frozenset[str]:
    return frozenset(f"--{name}" for name in names.split())


def _opposite(option: str) -> str:
    return f"--{option[5:]}" if option.startswith("--no-") else f"--no-{option[2:]}"


UNSAFE_FLAGS = _options(
    """allow-exec allow-incomplete-matches allow-unsolved-metas cumulativity
    experimental-irrelevance guardedness-preserving-type-constructors injective-type-constructors
    irrelevant-projections local-rewriting no-coverage-check no-load-primitives no-positivity-check
    no-termination-check omega-in-omega rewriting sized-types type-in-type"""
)
# Each has a `--no-` form too. `_clashes` knows the few that are unsafe together.
_SWITCHES = _options(
    """auto-inline backtracking-instance-search caching call-by-name cohesion confluence-check
    copatterns count-clusters double-check erase-record-parameters erased-funext erased-matches
    erased-propext erased-quotients erasure eta-equality exact-split experimental-lazy-instances
    fast-reduce flat-split forced-argument-recursion forcing guarded guardedness
    hidden-argument-puns import-sorts infer-absurd-clauses irrelevance keep-covering-clauses
    keep-pattern-variables large-indices level-universe lossy-unification main occurrence-analysis
    overlapping-instances pattern-matching polarity postfix-projections print-pattern-synonyms
    projection-like prop qualified-instances quote-metas require-unique-meta-solutions save-metas
    show-identity-substitutions show-implicit show-irrelevant subtyping syntactic-equality
    two-level unicode universe-polymorphism"""
)
_CUBICAL = _options("cubical cubical-compatible erased-cubical")
_CLASHING = _CUBICAL | _options(
    "flat-split forced-argument-recursion large-indices with-K without-K"
)
_WITH_A_VALUE = _options(
    """compile-dir css dependency-graph dependency-graph-include emacs-mode ghc-flag html-dir
    html-highlight include-path instance-search-depth inversion-max-depth latex-dir library
    library-file profile termination-depth verbose warning with-compiler"""
)
_SAFE_FLAGS = (
    _SWITCHES
    | frozenset(map(_opposite, _SWITCHES | UNSAFE_FLAGS))
    | _CUBICAL
    | _WITH_A_VALUE
    | _options("experimental-lossy-unification local-confluence-check safe with-K without-K")
    # Those that only the command line takes.
    | _options(
        """build-library color colour compile ghc ghc-dont-call-ghc ghc-strict ghc-strict-data
        ghc-trace help highlight-occurrences html ignore-all-interfaces ignore-interfaces
        interaction interaction-exit-on-error interaction-json interactive js js-amd js-cjs js-es6
        js-minify js-optimize js-verify latex local-interfaces no-default-libraries no-libraries
        no-write-interfaces numeric-version only-scope-checking parallel print-agda-app-dir
        print-agda-data-dir print-agda-dir print-options setup trace-imports transliterate version
        vim"""
    )
)
_KNOWN_FLAGS = _SAFE_FLAGS | UNSAFE_FLAGS
_SHORT_WITH_A_VALUE = ("-i", "-l", "-v", "-W")
_SHORT = (*_SHORT_WITH_A_VALUE, "-c", "-j", "-I", "-V", "-?")


class UnsafeOption(NamedTuple):
    name: str
    """In full, such as `--allow-unsolved-metas`, or `--cubical and --with-K`."""
    is_known: bool = True
    """False for an option that is in neither list."""


def unsafe_options(words: Sequence[str], inherited: Sequence[str] = ()) -> list[UnsafeOption]:
    """What is unsafe in a pragma's, a library's or a command's options.

    `inherited` are the options already in force. They count only where they clash with `words`.
    """
    own, before = list(option_names(words)), list(option_names(inherited))
    found = [UnsafeOption(name, name in _KNOWN_FLAGS) for name in own if name not in _SAFE_FLAGS]
    earlier = set(_clashes(before))
    found += (UnsafeOption(name) for name in _clashes(before + own) if name not in earlier)
    return list(dict.fromkeys(found))


def option_names(words: Iterable[str]) -> Iterator[str]:
    """The long options in full. Before 2.8, Agda takes any prefix that only one option has."""
    rest = iter(words)
    for word in rest:
        if word == "--":
            return
        if word == "+RTS":
            next((each for each in rest if each in ("-RTS", "--RTS")), None)
        elif word in _SHORT_WITH_A_VALUE or word in _WITH_A_VALUE:
            next(rest, None)
        elif word.startswith("-") and not word.startswith(_SHORT):
            name = word.partition("=")[0]
            # Which option a prefix means depends on the version, so it stands for them all.
            longer = sorted(each for each in _KNOWN_FLAGS if each.startswith(name))
            yield from [name] if name in _KNOWN_FLAGS or not longer else longer


def can_clash(word: str) -> bool:
    """Whether this option bears on one of the combinations that are unsafe."""
    return not _CLASHING.isdisjoint(option_names([word]))


def lacks_axiom_k(words: Sequence[str]) -> bool:
    return _lacks_k(list(option_names(words)))


def _lacks_k(names: list[str]) -> bool:
    chosen = [name for name in names if name in ("--with-K", "--without-K")]
    return chosen[-1] == "--without-K" if chosen else not _CUBICAL.isdisjoint(names)


def _clashes(names: list[str]) -> Iterator[str]:
    def is_on(option: str) -> bool:
        return [each for each in names if each in (option, _opposite(option))][-1:] == [option]

    lacks_k = _lacks_k(names)
    if not lacks_k and (cubical := _CUBICAL.intersection(names)):
        yield f"{min(cubical)} and --with-K"
    if lacks_k and is_on("--flat-split"):
        yield "--without-K and --flat-split"
    if is_on("--large-indices") and (lacks_k or not is_on("--no-forced-argument-recursion")):
        yield "--large-indices"
