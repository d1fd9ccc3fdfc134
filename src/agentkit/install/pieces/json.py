"""Pieces of a JSON file: one member, one element, or the recorder around a server."""

import json
from typing import Any, Self

from msgspec.structs import replace

from agentkit.install.pieces import json_edits
from agentkit.install.pieces.base import (
    EDITED,
    QUOTED,
    Container,
    Document,
    Keys,
    Piece,
    SomeKeys,
    Wrap,
    digest_of,
    recorder_words,
)
from agentkit.install.pieces.jsonc import Item, Value, locate, member


class JsonContainer(Container, frozen=True, kw_only=True, tag="json"):
    def release(self, document: Document) -> bool:
        value = locate(document, self.keys)
        if value is None or not isinstance(value.data, dict | list):
            return True
        if value.items or value.comments:
            return not value.items
        if self.was is not None:
            document.splice(value.start + 1, value.end - 1, self.was if self.was.isspace() else "")
        elif self.keys:
            _delete_member(document, self.keys)
        else:
            text = document.text
            document.text = text[: value.start] + text[value.end :].removeprefix(document.newline)
        return True


class _Entry(Piece, frozen=True, kw_only=True):
    keys: SomeKeys

    def locate(self, document: Document) -> tuple[Value, Item] | None:
        """The entry, after its parent."""
        raise NotImplementedError

    def expected(self, content: Any) -> str:
        return digest_of([content])

    def find(self, document: Document) -> str | None:
        if not (found := self.locate(document)):
            return None
        value = found[1].value
        return EDITED if value.comments else self.expected(value.data)

    def replace(self, document: Document, content: Any) -> Self:
        if found := self.locate(document):
            json_edits.overwrite(document, found[1].value, content)
        return self

    def remove(self, document: Document) -> None:
        if found := self.locate(document):
            json_edits.delete(document, *found)


class JsonMember(_Entry, frozen=True, kw_only=True, tag="json-member"):
    @property
    def label(self) -> str:
        return f"`{'.'.join(self.keys)}`"

    def locate(self, document: Document) -> tuple[Value, Item] | None:
        parent = locate(document, self.keys[:-1])
        item = parent and member(document, parent, self.keys[-1])
        return (parent, item) if parent and item else None

    def add(self, document: Document, content: Any) -> Self:
        json_edits.append(document, _open(document, self.keys[:-1], {}), self.keys[-1], content)
        return self


class JsonItem(_Entry, frozen=True, kw_only=True, tag="json-item"):
    mark: str
    """The element itself, or text that only this element holds."""

    @property
    def label(self) -> str:
        return f"`{self.mark}` in `{'.'.join(self.keys)}`"

    def locate(self, document: Document) -> tuple[Value, Item] | None:
        if not (array := locate(document, self.keys)):
            return None
        if not isinstance(array.data, list):
            raise document.fault(array.start, f"`{self.keys[-1]}` should be a list")
        return next(
            ((array, item) for item in array.items if self._has_mark(item.value.data)), None
        )

    def _has_mark(self, data: Any) -> bool:
        return data == self.mark if isinstance(data, str) else self.mark in json.dumps(data)

    def add(self, document: Document, content: Any) -> Self:
        json_edits.append(document, _open(document, self.keys, []), None, content)
        return self


class JsonWrap(Wrap, frozen=True, kw_only=True, tag="json-wrap"):
    def find(self, document: Document) -> str | None:
        command, array = self._parts(document)
        if not (command and array and isinstance(array.data, list)):
            return None
        words = array.data if command.start == array.start else [command.data, *array.data]
        if words[:2] != ["agentkit", "record"]:
            return None
        wanted = recorder_words(self.keys[-1])
        if words[: len(wanted)] != wanted or len(words) == len(wanted):
            return EDITED
        start, end = json_edits.leading_span(array, len(wanted))
        outside_strings = QUOTED.sub("", document.text[start:end])
        return EDITED if "/" in outside_strings else self.expected(None)

    def add(self, document: Document, content: None) -> Self:
        tokens = [json.dumps(word) for word in recorder_words(self.keys[-1])]
        command, array = self._parts(document)
        assert command, "only a server that has a command is wrapped"
        if isinstance(command.data, list):
            json_edits.prepend(document, command, tokens)
            return self
        own_command = document.text[command.start : command.end]
        document.splice(command.start, command.end, tokens[0])
        if array is None:
            json_edits.append(document, _open(document, self.keys, {}), "args", [])
        arguments = locate(document, (*self.keys, "args"))
        assert arguments
        json_edits.prepend(document, arguments, [*tokens[1:], own_command])
        return replace(self, added_args=array is None)

    def remove(self, document: Document) -> None:
        command, array = self._parts(document)
        assert command and array, "only what `find` saw is removed"
        count = len(recorder_words(""))
        last = array.items[count - 1].value
        own_command = document.text[last.start : last.end]
        document.splice(*json_edits.leading_span(array, count))
        if not isinstance(command.data, list) and (command := self._parts(document)[0]):
            document.splice(command.start, command.end, own_command)
            if self.added_args and len(array.items) == count and not array.comments:
                _delete_member(document, (*self.keys, "args"))

    def _parts(self, document: Document) -> tuple[Value | None, Value | None]:
        """The command, and the array of its arguments. In opencode they are one array."""
        command = locate(document, (*self.keys, "command"))
        if command and isinstance(command.data, list):
            return command, command
        return command, locate(document, (*self.keys, "args"))


def _open(document: Document, keys: Keys, empty: Any) -> Value:
    """The object or array at `keys`, made if need be, with its empty form remembered."""
    value = locate(document, keys)
    if value is None:
        if keys:
            json_edits.append(document, _open(document, keys[:-1], {}), keys[-1], empty)
        elif document.text.endswith("\n") or not document.text:
            document.text += "{}" + document.newline
        else:
            # The last line may be a comment.
            document.text = "{}" + document.newline + document.text
        document.remember(JsonContainer(keys=keys))
        return _open(document, keys, empty)
    if not value.items and not value.comments:
        space = document.text[value.start + 1 : value.end - 1]
        document.remember(JsonContainer(keys=keys, was=space))
    return value


def _delete_member(document: Document, keys: Keys) -> None:
    JsonMember(keys=keys).remove(document)
