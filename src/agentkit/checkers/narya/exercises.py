"""A Narya exercise is the file with `?` for a definition's body."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from agentkit.checkers.declarations import Declaration
from agentkit.checkers.diagnostics import Diagnostic
from agentkit.checkers.exercises import Exercise, Original
from agentkit.checkers.narya.commands import Command, split_commands
from agentkit.checkers.narya.diagnostics import OPEN_HOLES
from agentkit.checkers.narya.hazards import gaps
from agentkit.checkers.narya.imports import SUFFIX
from agentkit.checkers.narya.tokens import code_tokens

# Any other, such as `notation`, `option` or `chdir`, changes how the commands after it are read.
_FREE_COMMANDS = ("def", "import", "echo", "synth", "section", "end")


class NaryaExercises:
    suffix = SUFFIX

    def can_hide(self, original: Original, lemma: Declaration, cut: bool) -> bool:
        commands = split_commands(original.reading.text)
        own = _command_of(commands, lemma)
        # A hole elsewhere would keep the gold from checking.
        kept = [each for each in commands if not (cut and own and each.start > own.start)]
        is_whole = not any(each.kind in ("hole", "quit") for each in gaps(kept))
        return bool(own and len(own.clauses) == 1 and own.clauses[0].body and is_whole)

    def make(
        self, original: Original, lemmas: Sequence[Declaration], cut: bool, name: str
    ) -> Exercise:
        gold = original.reading.text
        commands = split_commands(gold)
        hidden = list(filter(None, (_command_of(commands, each) for each in lemmas)))
        if cut:
            above = [each.keyword for each in commands if each.start < hidden[-1].start]
            open_sections = above.count("section") - above.count("end")
            gold = gold[: hidden[-1].end] + "\n" + "\nend\n" * open_sections
        obligation = gold
        for each in reversed(hidden):
            obligation = f"{obligation[: each.clauses[0].body[0].start]}?{obligation[each.end :]}"
        return Exercise(obligation, gold)

    def folder_for(self, module: str, file: PurePosixPath) -> PurePosixPath:
        return file.parent

    def tampering(self, file: str, given: str, answer: str) -> str | None:
        before, after = (
            [each for each in split_commands(text) if each.keyword not in _FREE_COMMANDS]
            for text in (given, answer)
        )
        if _spelled(before) != _spelled(after):
            return "A command other than `def` and `import` was added, changed or taken out."
        if _inductive_types(answer) > _inductive_types(given):
            return "A new `data` or `codata` type can prove anything: Narya checks no positivity."
        return None

    def reports_a_hole(self, diagnostic: Diagnostic) -> bool:
        return diagnostic.code == OPEN_HOLES


def _command_of(commands: Sequence[Command], lemma: Declaration) -> Command | None:
    definitions = (each for each in commands if each.keyword == "def" and each.line == lemma.line)
    return next((e for e in definitions if f"{e.name}".split(".")[-1] == lemma.short_name), None)


def _spelled(commands: Sequence[Command]) -> list[list[str]]:
    return [[token.spelling for token in each.tokens] for each in commands]


def _inductive_types(text: str) -> int:
    return sum(each.text in ("data", "codata") for each in code_tokens(text))
