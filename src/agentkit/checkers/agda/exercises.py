"""An Agda exercise is the module's code under a new name, with `name = {!!}` for a proof."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise, takewhile
from pathlib import PurePosixPath

from agentkit.checkers.agda.options import option_names
from agentkit.checkers.agda.reading.lexer import Word, code_of, lex, source_text
from agentkit.checkers.agda.reading.openings import FIXITIES
from agentkit.checkers.declarations import Declaration, Extent, Reading
from agentkit.checkers.diagnostics import Diagnostic
from agentkit.checkers.exercises import Exercise, Original

# With one of these, Agda passes a file that proves nothing.
_BLINDING = frozenset(
    {"--allow-incomplete-matches", "--allow-unsolved-metas"}
    | {"--no-coverage-check", "--no-termination-check"}
)
# Any other may change what can be proved, as `--with-K` and `--cubical` do, or how a text is read.
_HARMLESS = frozenset(
    {"--safe", "--without-K", "--cubical-compatible", "--exact-split", "--double-check"}
    | {"--lossy-unification", "--call-by-name", "--no-fast-reduce", "--warning"}
    | {"--instance-search-depth", "--inversion-max-depth", "--termination-depth"}
)
_BINDS_BLANKS = ("∀", "forall", "λ", "\\")


class AgdaExercises:
    suffix = ".agda"

    def can_hide(self, original: Original, lemma: Declaration, cut: bool) -> bool:
        reading = original.reading
        syntax = reading.syntax[lemma.name]
        options = option_names((*original.options, *reading.module.options))
        if not (syntax.signature and syntax.clauses) or _BLINDING.intersection(options):
            return False
        words = _words(original.file, reading.text)
        return not (
            _names_itself(reading)
            or _leaves_blanks([each.text for each in syntax.statement])
            or _is_entangled(reading, lemma)
            or (cut and _needs_what_follows(reading, words, _proof(reading, lemma).end))
        )

    def make(
        self, original: Original, lemmas: Sequence[Declaration], cut: bool, name: str
    ) -> Exercise:
        reading = original.reading
        code, words = code_of(original.file, reading.text), _words(original.file, reading.text)
        proofs = {_proof(reading, each): f"{each.short_name} = {{!!}}" for each in lemmas}
        code = code[: max(proofs).end] if cut else code
        header = {
            Extent(word.start, word.end): name
            for keyword, word in pairwise(words)
            if (keyword.text, word.text) == ("module", reading.module.name)
        }
        renaming = dict([*header.items()][:1])
        # The library's flags go into the file, so that it means the same wherever it lies.
        flags = " ".join(original.options)
        pragma = f"{' ' * words[0].column}{{-# OPTIONS {flags} #-}}\n" if flags else ""
        texts = (_replaced(code, renaming | proofs), _replaced(code, renaming))
        return Exercise(*(pragma + _tidied(each) for each in texts))

    def folder_for(self, module: str, file: PurePosixPath) -> PurePosixPath:
        return file.parents[module.count(".")]

    def tampering(self, file: str, given: str, answer: str) -> str | None:
        before, after = (list(_pragmas(file, each)) for each in (given, answer))
        old, new = (_options(each) for each in (before, after))
        # Agda passes over an `OPTIONS` pragma that anything but a pragma comes before.
        had, has = (_options(takewhile(bool, each)) for each in (before, after))
        if lost := [each for each in had if each not in has]:
            return f"The option `{lost[0]}` was taken out."
        if added := [each for each in new if each not in old and not _is_harmless(each)]:
            return f"The option `{added[0]}` was added."
        if any(each[:1] == ["BUILTIN"] and each not in before for each in after):
            return "A new `BUILTIN` pragma can change what the statement's notation means."
        return None

    def reports_a_hole(self, diagnostic: Diagnostic) -> bool:
        return diagnostic.code == "UnsolvedInteractionMetas"


@lru_cache(maxsize=8)
def _words(file: str, text: str) -> Sequence[Word]:
    return lex(code_of(file, text))


def _proof(reading: Reading, lemma: Declaration) -> Extent:
    clauses = reading.syntax[lemma.name].clauses
    return Extent(clauses[0].start, clauses[-1].end)


def _parts(reading: Reading, declaration: Declaration) -> list[Extent]:
    syntax = reading.syntax[declaration.name]
    return [each for each in (syntax.signature, *syntax.clauses) if each]


def _names_itself(reading: Reading) -> bool:
    """Such a name would be out of scope in the renamed module."""
    own = reading.module.name
    return any(each.module == own for each in reading.openings) or any(
        token.text.startswith(f"{own}.") and token.target in reading.syntax
        for syntax in reading.syntax.values()
        for token in chain(syntax.statement, syntax.body)
    )


def _leaves_blanks(statement: list[str]) -> bool:
    """The proof may be what fills a `_` in, and then another proof proves something else."""
    is_binding = False
    for word, following in pairwise([*statement, ""]):
        is_binding = word in _BINDS_BLANKS or (is_binding and word not in ("→", "->", ":"))
        if word == "_" and not is_binding and following != ":":
            return True
    return False


def _is_entangled(reading: Reading, lemma: Declaration) -> bool:
    """Another definition lies among its clauses, is mutual with it, or reaches into its `where`."""
    inside = f"{lemma.name}."
    for each in reading.module.declarations:
        if each.name != lemma.name and not each.name.startswith(inside):
            is_mutual = each.line < lemma.line and lemma.name in each.uses
            is_mutual |= each.line > lemma.line and each.name in lemma.uses
            is_between = lemma.line <= each.line <= lemma.end_line
            is_around = each.line < lemma.line < each.end_line
            if is_mutual or is_between or is_around or any(n.startswith(inside) for n in each.uses):
                return True
    body = reading.syntax[lemma.name].body
    return any(
        a.text == "module" and b.text == "where" for a, b in zip(body, body[2:], strict=False)
    )


def _needs_what_follows(reading: Reading, words: Sequence[Word], end: int) -> bool:
    """A fixity or a notation holds above its line too, and a `mutual` block looks ahead."""
    declarations = reading.module.declarations
    kept = [each for each in declarations if any(p.start < end for p in _parts(reading, each))]
    later = {each.name for each in declarations} - {each.name for each in kept}
    if any(later.intersection(each.uses) for each in kept):
        return True
    operators = {e.short_name for e in kept if (e.fixity or e.notation) and not e.local}
    operators -= {each.short_name for each in declarations if each.name in later}
    keyword = ""
    for word in words:
        keyword = word.text if word.gap is not None else keyword
        if word.start > end and word.text in operators and keyword in (*FIXITIES, "syntax"):
            return True
    return False


def _replaced(code: str, parts: dict[Extent, str]) -> str:
    for (start, end), text in sorted(parts.items(), reverse=True):
        code = code[:start] + text + code[end:]
    return code


def _tidied(code: str) -> str:
    """Without the blanks that the prose of a literate file leaves."""
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"(?m) +$", "", code)).strip("\n") + "\n"


def _pragmas(file: str, text: str) -> Iterator[list[str]]:
    """The words of each. An empty list stands for a word outside them."""
    inside: list[str] | None = None
    for word in lex(code_of(file, source_text(text.encode()))):
        if word.text == "{-#":
            inside = []
        elif word.text == "#-}":
            yield from [inside] if inside else ()
            inside = None
        elif inside is not None:
            inside.append(word.text)
        else:
            yield []


def _options(pragmas: Iterable[list[str]]) -> list[str]:
    return [word for each in pragmas if each[:1] == ["OPTIONS"] for word in each[1:]]


def _is_harmless(option: str) -> bool:
    return option.startswith("-W") or option.partition("=")[0] in _HARMLESS
