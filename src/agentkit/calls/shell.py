"""Whether a shell command runs a checker, and whether the shell's exit code is the checker's."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from agentkit.checkers.registry import CHECKERS, checking_programs
from agentkit.shell import SimpleCommand, simple_commands

MAX_COMMAND_CHARACTERS = 20_000
MAX_SHELL_NESTING = 4

# Each with the subcommands that check. With none, any call does.
_PROGRAMS = checking_programs() | {
    "agentkit": ("gate",),
    "nix": ("build",),
    "fls-shake": (),  # The Cardano ledger specification's build program.
}
_MENTION = re.compile(rf"(?<![\w.-])(?:{'|'.join(map(re.escape, _PROGRAMS))}|make)(?![\w./-])")
_CHECKING_TARGET = re.compile(
    "check|test|build|verify|^(?:all|ci)$|"
    + "|".join(checker.make_target or f"^{name}$" for name, checker in CHECKERS.items())
)
_QUESTION = re.compile(r"--(?:help|version|numeric-version|print-.*|dry-run)|-[hV]")
_MAKE_OPTIONS_WITH_A_VALUE = frozenset({"-C", "-f", "-I", "--directory", "--file"})

# Words that stand before the command proper.
_PREFIXES = frozenset(
    {"!", "{", "do", "elif", "else", "env", "exec", "if", "nice", "nohup", "stdbuf"}
    | {"then", "time", "timeout", "until", "while", "xargs"}
)
_OPTION_OR_SETTING = re.compile(r"-.*|[\d.]+[smh]?|\w+=.*", re.DOTALL)
# Launchers, each with the words after which its command follows.
_LAUNCHERS = {"nix": ("--command", "-c"), "direnv": (".",)} | {
    program: words for checker in CHECKERS.values() for program, words in checker.launchers.items()
}
_SHELLS = frozenset({"bash", "sh", "zsh", "dash", "nix-shell"})
_SHELL_OPTION_SETTERS = frozenset({"set", "setopt", "unsetopt"})
_SCRIPT_OPTION = re.compile(r"-[a-z]*c|--run|--command")


class ShellCheck(NamedTuple):
    checker: str
    masked: bool


@lru_cache(maxsize=1024)
def find_checker(script: str, depth: int = 0) -> ShellCheck | None:
    """The first checker that the script runs. One that is only named, as by `grep`, is none."""
    script = script[:MAX_COMMAND_CHARACTERS]
    if depth > MAX_SHELL_NESTING or not _MENTION.search(script):
        return None
    commands = list(simple_commands(script))
    for place, (words, _) in enumerate(commands):
        if found := _checker_in(words, depth):
            keeps_status = {"&&", "|", "|&"} if _has_pipefail(commands[:place]) else {"&&"}
            between = {operator for _, operator in commands[place:-1]}
            masked = not between <= keeps_status or commands[-1].operator == "&"
            return ShellCheck(found.checker, found.masked or masked)
    return None


def _has_pipefail(earlier: Iterable[SimpleCommand]) -> bool:
    """Whether those commands leave a pipeline failing with any of its parts."""
    is_on = False
    for words, _ in earlier:
        for option, name in pairwise(words):
            if name == "pipefail" and words[0] in _SHELL_OPTION_SETTERS:
                is_on = option.startswith(("-", "setopt"))
    return is_on


def _checker_in(words: list[str], depth: int) -> ShellCheck | None:
    for place, word in enumerate(words):
        program = word.rpartition("/")[2]
        if program in _PREFIXES or _OPTION_OR_SETTING.fullmatch(word):
            continue
        arguments = words[place + 1 :]
        for before, argument in enumerate(arguments[:-1]):
            if program in _SHELLS and _SCRIPT_OPTION.fullmatch(argument):
                return find_checker(arguments[before + 1], depth + 1)
            if argument in _LAUNCHERS.get(program, ()) and depth < MAX_SHELL_NESTING:
                return _checker_in(arguments[before + 1 :], depth + 1)
        return ShellCheck(program, False) if _checks(program, arguments) else None
    return None


def _checks(program: str, arguments: list[str]) -> bool:
    if any(map(_QUESTION.fullmatch, arguments)):
        return False
    if program == "make":
        targets = [
            argument
            for before, argument in zip(["", *arguments], arguments, strict=False)
            if before not in _MAKE_OPTIONS_WITH_A_VALUE
            and not _OPTION_OR_SETTING.fullmatch(argument)
        ]
        return "-n" not in arguments and (not targets or any(map(_CHECKING_TARGET.search, targets)))
    if subcommands := _PROGRAMS.get(program):
        return bool(arguments) and arguments[0] in subcommands
    return program in _PROGRAMS
