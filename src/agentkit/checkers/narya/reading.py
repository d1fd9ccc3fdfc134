"""What a Narya file declares, and what each name in it stands for, from its text alone.

A module is named by its path without the suffix, so `plus` in `src/nat.ny` is `src/nat.plus`.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from agentkit.checkers.declarations import (
    Declaration,
    Known,
    Module,
    Opening,
    Reading,
    Syntax,
    Tokens,
    spelled,
)
from agentkit.checkers.narya.commands import Command, commands_run, split_commands
from agentkit.checkers.narya.comments import comment_above
from agentkit.checkers.narya.imports import SUFFIX, imported_files
from agentkit.checkers.narya.namespaces import (
    ROOT,
    Exports,
    Namespace,
    UnreadableModifier,
    beneath,
    modified,
    prefixed,
)
from agentkit.checkers.narya.notations import read_notation
from agentkit.checkers.narya.resolver import Resolver, unresolved
from agentkit.checkers.narya.tokens import Token, tokens

_UP_TO_THE_LAST_IMPORT = re.compile(r'(?s).*\b(?:import|export)\b[^"]*+"(?>(?:[^"\\]|\\.)*)"')


def source_text(content: bytes) -> str:
    return content.decode(errors="replace").replace("\r\n", "\n")


def module_name(file: str) -> str:
    """From a path that is relative to the worktree."""
    return file.removesuffix(SUFFIX)


def imports_in(module: str, text: str) -> tuple[str, ...]:
    head = _UP_TO_THE_LAST_IMPORT.match(text)
    return tuple(dict.fromkeys(_imports(module, split_commands(head[0] if head else "")).values()))


def read_module(
    module: str, text: str, known: Known, exports: Exports, problem: str | None = None
) -> Reading:
    return _FileReader(module, text, known, exports, problem).read()


def _imports(module: str, commands: Sequence[Command]) -> dict[int, str]:
    """By the command's offset."""
    found = imported_files(Path(posixpath.dirname(module)), commands)
    return {command.start: module_name(path.as_posix()) for command, path in found}


def _runaway_comment(text: str) -> str | None:
    """Only a line feed ends a comment, so Narya skips what an editor shows as further lines."""
    for token in tokens(text) if "\r" in text else ():
        if token.text.startswith("`") and "\r" in token.text.rstrip():
            line = text.count("\n", 0, token.start) + 1
            return (
                f"Line {line}: Narya reads on past a carriage return as part of a comment. "
                "Save the file with LF or CRLF line ends."
            )
    return None


@dataclass
class _Section:
    name: str
    visible: dict[str, str]
    exported: dict[str, str] = field(default_factory=dict)


class _FileReader:
    def __init__(
        self, module: str, text: str, known: Known, exports: Exports, problem: str | None
    ) -> None:
        self._module, self._text, self._known, self._exports = module, text, known, exports
        self._problem = problem or _runaway_comment(text)
        self._commands = commands_run(split_commands(text))
        self._imports = _imports(module, self._commands)
        self._sections = [_Section("", {})]
        self._current: Resolver | None = None
        self._counts: Counter[str] = Counter()
        self._declared: dict[str, Declaration] = {}
        self._syntax: dict[str, Syntax] = {}
        self._sites: dict[int, str] = {}
        self._openings: list[Opening] = []

    def read(self) -> Reading:
        previous_end = 0
        for command in self._commands:
            self._read_command(command, previous_end)
            previous_end = command.end
        module = Module(
            name=self._module,
            status="text" if self._problem else "parsed",
            problem=self._problem,
            imports=tuple(dict.fromkeys(self._imports.values())),
            options=tuple(spelled(e.tokens[1:]) for e in self._commands if e.keyword == "option"),
            declarations=tuple(self._declared.values()),
        )
        return Reading(
            module=module,
            text=self._text,
            syntax=self._syntax,
            openings=tuple(self._openings),
            sites=self._sites,
        )

    def _read_command(self, command: Command, previous_end: int) -> None:
        keyword = command.keyword
        if command.tokens[-1].kind == "unclosed":
            self._fault(command, "a comment, string or hole never ends")
        if keyword in ("def", "axiom") and command.clauses:
            self._define(command, previous_end)
            return
        if keyword in (None, "def", "axiom", "undo", "solve"):
            self._fault(command, "this is no command that a file may hold")
        elif keyword in ("import", "export"):
            self._import(command)
        elif keyword == "notation":
            self._add_notation(command, previous_end)
        elif keyword == "section":
            self._sections.append(_Section(command.name or "", dict(self._sections[-1].visible)))
        elif keyword == "end" and len(self._sections) > 1:
            ended = self._sections.pop()
            self._add(prefixed(ended.exported, ended.name), exported=True)
        self._current = None

    def _fault(self, command: Command, what: str) -> None:
        self._problem = self._problem or f"Line {command.line}: {what}."

    def _add(self, names: Namespace, *, exported: bool) -> None:
        self._sections[-1].visible.update(names)
        self._sections[-1].exported.update(names if exported else {})

    @property
    def _prefix(self) -> str:
        return ".".join(each.name for each in self._sections[1:]) or ROOT

    def _new_name(self, written: Token, spelling: str) -> str:
        [inner] = prefixed({spelling: ""}, self._prefix)
        self._counts[inner] += 1
        count = self._counts[inner]
        name = self._sites[written.start] = f"{self._module}.{inner}" + f"@{count}" * (count > 1)
        self._add({spelling: name}, exported=True)
        return name

    def _import(self, command: Command) -> None:
        source, modifier = command.tokens[1:2], [each.text for each in command.tokens[3:]]
        if (imported := self._imports.get(command.start)) is not None:
            outline = self._known.outline(imported)
            if outline is None or outline.module.status == "text":
                self._fault(command, f"{imported}{SUFFIX} cannot be read, or imports this file")
            names = self._exports.of(imported)
        else:
            names = beneath(self._sections[-1].visible, source[0].text if source else ROOT)
        try:
            names = modified(names, modifier)
        except UnreadableModifier:
            self._fault(command, "the import's modifier cannot be read")
        is_export = command.keyword == "export"
        self._add(names, exported=is_export)
        is_whole = imported is not None and not modifier and self._prefix == ROOT
        written = tuple(map(unresolved, command.tokens))
        if imported is not None:
            self._openings.append(
                Opening(
                    imported,
                    command.line,
                    written,
                    within=self._module,
                    imports=True,
                    opens=is_whole,
                    public=is_export and is_whole,
                )
            )
        if is_export and not is_whole:
            self._pass_on(prefixed(names, self._prefix), command, written)

    def _pass_on(self, names: Namespace, command: Command, written: Tokens) -> None:
        """Lists an export that is not of a whole file, by the files that its names come from."""
        by_module: dict[str, list[tuple[str, str]]] = {}
        for spelling, name in names.items():
            if found := self._get(name):
                inner = name.removeprefix(f"{found.module}.")
                by_module.setdefault(found.module, []).append((inner, spelling))
        self._openings += (
            Opening(
                module,
                command.line,
                written,
                arguments=written[1:],
                within=self._module,
                public=True,
                using=(),
                renaming=tuple(pairs),
            )
            for module, pairs in by_module.items()
        )

    def _define(self, command: Command, previous_end: int) -> None:
        """A type sees the clauses before it, and a body sees them all."""
        resolver, begun = self._resolver(), []
        for clause in command.clauses:
            statement = resolver.statement(clause)
            begun.append((clause, statement, self._new_name(clause.name, clause.name.text)))
        for clause, statement, name in begun:
            above = (each.end for each in command.tokens if each.end <= clause.keyword.start)
            doc = self._comment(max(above, default=previous_end), clause.keyword.start)
            self._keep(*resolver.definition(name, command, clause, statement), doc)

    def _add_notation(self, command: Command, previous_end: int) -> None:
        if (notation := read_notation(command)) is None:
            self._fault(command, "the notation cannot be read")
            return
        resolver = self._resolver()
        name = self._new_name(command.tokens[0], notation.name)
        doc = self._comment(previous_end, command.start)
        self._keep(*resolver.notation(name, command, notation), doc)

    def _keep(self, declaration: Declaration, syntax: Syntax, doc: str) -> None:
        self._declared[declaration.name] = replace(declaration, doc=doc)
        self._syntax[declaration.name] = syntax

    def _comment(self, start: int, end: int) -> str:
        return comment_above(self._text[start:end], follows_code=start > 0)

    def _resolver(self) -> Resolver:
        """One serves until a command changes the notations, which are slow to list."""
        if self._current is None:
            self._current = Resolver(self._module, self._sections[-1].visible, self._get)
        return self._current

    def _get(self, name: str) -> Declaration | None:
        return self._declared.get(name) or self._known.get(name)
