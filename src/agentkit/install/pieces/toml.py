"""Pieces of a TOML file. An edit is kept only if a real parser sees that change and no other."""

import json
import re
import tomllib
from collections.abc import Iterable, Iterator
from typing import Any, Self

from msgspec.structs import replace

from agentkit.errors import FileError
from agentkit.install.pieces.base import (
    BY_HAND,
    EDITED,
    Document,
    SomeKeys,
    Wrap,
    digest_of,
    lookup,
    recorder_words,
    with_value,
)
from agentkit.install.pieces.blocks import Block

_STRING = (
    r'"""(?>(?:[^"\\]+|\\.|"(?!""))*)"""'
    r"|'''[^\n]*?'''"
    r'|"(?>(?:[^"\\\n]+|\\.)*)"'
    r"|'[^'\n]*'"
)
_COMMAND = re.compile(rf"""(?P<key>command["']?[ \t]*=[ \t]*)(?P<value>{_STRING})""")
_ARGS = re.compile(r"""args["']?[ \t]*=[ \t]*\[""")


def parse_toml(document: Document) -> dict[str, Any]:
    try:
        return tomllib.loads(document.text)
    except RecursionError:
        raise document.fault(0, "nested too deeply") from None
    except ValueError as error:
        place = re.search(r" \(at (?:line (\d+).*|end of document)\)$", str(error))
        line = int(place[1]) if place and place[1] else document.text.count("\n") + 1
        problem = str(error).removesuffix(place[0] if place else "")
        raise FileError(document.path, line, f"not valid TOML: {problem}", BY_HAND) from error


class TomlTable(Block, frozen=True, kw_only=True, tag="toml-table"):
    keys: SomeKeys

    @property
    def label(self) -> str:
        return f"`{'.'.join(self.keys)}`"

    def expected(self, content: dict[str, Any]) -> str:
        return digest_of([super().expected(self._table(content)), content])

    def find(self, document: Document) -> str | None:
        # Keys that the user adds below the block belong to this table, so they count as an edit.
        table, block = lookup(parse_toml(document), self.keys), super().find(document)
        return None if table is None and block is None else digest_of([block, table])

    def add(self, document: Document, content: dict[str, Any]) -> Self:
        wanted = with_value(parse_toml(document), self.keys, content)
        piece = super().add(document, self._table(content))
        if _parsed(document.text) != wanted:
            raise document.fault(
                max(document.text.find(self.keys[0]), 0),
                f"`{self.keys[0]}` is written so that no table can be added to it",
                f"Write each entry as a [{self.keys[0]}.NAME] table. Nothing was written.",
            )
        return piece

    def replace(self, document: Document, content: dict[str, Any]) -> Self:
        return super().replace(document, self._table(content))

    def _table(self, content: dict[str, Any]) -> str:
        header = ".".join(
            key if re.fullmatch(r"[\w-]+", key, re.A) else _toml(key) for key in self.keys
        )
        return f"[{header}]\n" + "".join(
            f"{key} = {_toml(each)}\n" for key, each in content.items()
        )


class TomlWrap(Wrap, frozen=True, kw_only=True, tag="toml-wrap"):
    def find(self, document: Document) -> str | None:
        data = parse_toml(document)
        if lookup(data, (*self.keys, "command")) != "agentkit":
            return None
        return self.expected(None) if self._unwrapped(document.text, data) else EDITED

    def add(self, document: Document, content: None) -> Self:
        data = parse_toml(document)
        server = lookup(data, self.keys)
        program, *words = recorder_words(self.keys[-1])
        arguments = [*words, server["command"], *server.get("args", [])]
        wanted = with_value(data, self.keys, {**server, "command": program, "args": arguments})
        text = _first_that_means(wanted, self._wrappings(document, data))
        if text is None:
            raise document.fault(0, f"`{'.'.join(self.keys)}` is written in a form that is too odd")
        document.text = text
        return replace(self, added_args="args" not in server)

    def remove(self, document: Document) -> None:
        document.text = self._unwrapped(document.text, parse_toml(document)) or document.text

    def _wrappings(self, document: Document, data: dict[str, Any]) -> Iterator[str]:
        words = ", ".join(map(_toml, recorder_words(self.keys[-1])[1:]))
        for text, command in self._commands(document.text, data, _toml("agentkit")):
            added = f"{words}, {command['value']}"
            comma = ", " if lookup(data, (*self.keys, "args")) else ""
            for array in _ARGS.finditer(text):
                yield text[: array.end()] + added + comma + text[array.end() :]
            end = command.start("value") + len(_toml("agentkit"))
            # The same indent and dotted prefix as `command` has.
            prefix = text[text.rfind("\n", 0, command.start()) + 1 : command.start()].rstrip("\"'")
            for lead in (document.newline + prefix, ", "):
                yield f"{text[:end]}{lead}args = [{added}]{text[end:]}"

    def _unwrapped(self, text: str, data: dict[str, Any]) -> str | None:
        server, words = lookup(data, self.keys), recorder_words(self.keys[-1])[1:]
        arguments = server.get("args")
        if not isinstance(arguments, list) or arguments[:-1][: len(words)] != words:
            return None
        command, *rest = arguments[len(words) :]
        kept = rest if rest or not self.added_args else None
        shortened = with_value(data, (*self.keys, "args"), kept)
        added = r",\s*".join(re.escape(_toml(word)) for word in words)
        added += rf",\s*(?P<value>{_STRING})"
        whole = rf"(?:, |\r?\n[^\n=]*)args = \[{added}\]"
        for match in re.finditer(whole if kept is None else added + "(?:, ?)?", text):
            shorter = text[: match.start()] + text[match.end() :]
            if _parsed(shorter) == shortened:
                restored = self._commands(shorter, shortened, match["value"], command)
                return next((candidate for candidate, _ in restored), None)
        return None

    def _commands(
        self, text: str, data: dict[str, Any], token: str, meaning: str = "agentkit"
    ) -> Iterator[tuple[str, re.Match[str]]]:
        """The text with this server's command replaced by `token`, and where the command was."""
        wanted = with_value(data, (*self.keys, "command"), meaning)
        for match in _COMMAND.finditer(text):
            candidate = text[: match.start("value")] + token + text[match.end() :]
            if _parsed(candidate) == wanted:
                yield candidate, match


def _first_that_means(wanted: dict[str, Any], texts: Iterable[str]) -> str | None:
    return next((text for text in texts if _parsed(text) == wanted), None)


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text)
    except ValueError:
        return None


def _toml(value: object) -> str:
    """JSON's strings, numbers, booleans and arrays are TOML's too."""
    return json.dumps(value, ensure_ascii=False)
