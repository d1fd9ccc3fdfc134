"""What all pieces share, and the document that they edit."""

import codecs
import hashlib
import json
import re
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from msgspec import Meta, Struct

from agentkit.errors import FileError
from agentkit.files import text_encoding
from agentkit.install.draft import Blob, Draft, Node, Symlink, new_mode

Keys = tuple[str, ...]
SomeKeys = Annotated[Keys, Meta(min_length=1)]
EDITED = "edited"
"""What `find` gives for an edit that the content's digest would not show."""
QUOTED = re.compile(r'"(?>(?:[^"\\]+|\\.)*)"')
"""A string in double quotes, inside which nothing starts a comment."""
BY_HAND = "Mend the file, or move it aside, then run the command again. Nothing was written."


class Document:
    """One file of a draft. Its text is without the byte-order mark, which editing keeps."""

    def __init__(self, path: Path, draft: Draft | None = None) -> None:
        self.path = path
        self.draft = draft or Draft()
        self.containers: list[Container] = []

    @property
    def node(self) -> Node:
        return self.draft[self.path]

    @node.setter
    def node(self, node: Node) -> None:
        self.draft[self.path] = node

    @property
    def text(self) -> str:
        if isinstance(self.node, Symlink):
            raise FileError(self.path, None, "a link that leads to no file of its own", BY_HAND)
        data = self.node.data if self.node else b""
        if text_encoding(data) != "utf-8" or b"\0" in data:
            raise FileError(self.path, 1, "not UTF-8 text", "Save the file as UTF-8.")
        # Bytes of an older encoding pass through as they are.
        return data.removeprefix(codecs.BOM_UTF8).decode(errors="surrogateescape")

    @text.setter
    def text(self, text: str) -> None:
        old = self.node if isinstance(self.node, Blob) else Blob(b"", new_mode())
        mark = codecs.BOM_UTF8 if old.data.startswith(codecs.BOM_UTF8) else b""
        self.node = Blob(mark + text.encode(errors="surrogateescape"), old.mode)

    @property
    def newline(self) -> str:
        first = re.search("\r?\n", self.text)
        return first[0] if first else "\n"

    def splice(self, start: int, end: int, new: str = "") -> None:
        text = self.text
        self.text = text[:start] + new + text[end:]

    def lines(self, text: str) -> str:
        """`text` with this file's line ends."""
        return text.replace("\r\n", "\n").replace("\n", self.newline)

    def fault(self, offset: int, problem: str, remedy: str = BY_HAND) -> FileError:
        return FileError(self.path, self.text.count("\n", 0, offset) + 1, problem, remedy)

    def remember(self, container: "Container") -> None:
        if all(known.keys != container.keys for known in self.containers):
            self.containers.append(container)


class Container(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    """An object or list that was made, or opened up, to hold pieces. The user may add to it."""

    keys: Keys
    was: str | None = None
    """How it was written when empty; None if it did not exist."""

    def release(self, document: Document) -> bool:
        """Put it back as it was if it is empty again. False while it holds something."""
        raise NotImplementedError


class Piece(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    """Where a piece is, and what its removal needs to know. Its content is kept apart."""

    follows_links: ClassVar[bool] = True

    digest: str = ""
    """Of the content as installed. Any other content is the user's edit."""
    personal: bool = False
    """It came from a source, which another clone may be unable to read."""

    @property
    def label(self) -> str:
        """Tells it from the other pieces of its file, and names it to the user."""
        raise NotImplementedError

    def expected(self, content: Any) -> str:
        """The digest that `find` gives once `content` is installed."""
        return digest_of(content)

    def find(self, document: Document) -> str | None:
        """The digest of what stands in its place; None if nothing does."""
        raise NotImplementedError

    def add(self, document: Document, content: Any) -> Self:
        raise NotImplementedError

    def replace(self, document: Document, content: Any) -> Self:
        self.remove(document)
        return self.add(document, content)

    def remove(self, document: Document) -> None:
        raise NotImplementedError


class Wrap(Piece, frozen=True, kw_only=True):
    """The recorder around the user's server. The server's command moves into its arguments, so
    the record needs no copy of it."""

    keys: SomeKeys
    added_args: bool = False

    @property
    def label(self) -> str:
        return f"the recorder around `{'.'.join(self.keys)}`"


def digest_of(content: object) -> str:
    """Blind to line ends, which git may convert in another clone."""
    if isinstance(content, str):
        data = content.encode(errors="surrogateescape")
    elif isinstance(content, bytes):
        data = content
    else:
        data = json.dumps(content, sort_keys=True, default=str).encode()
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def lookup(data: Any, keys: Keys) -> Any:
    """The value at `keys` in nested dictionaries, or None."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def with_value(data: Any, keys: Keys, value: Any) -> Any:
    """A copy of nested dictionaries with `value` at `keys`; None takes the key out."""
    if not keys:
        return value
    table = dict(data) if isinstance(data, dict) else {}
    table[keys[0]] = with_value(table.get(keys[0]), keys[1:], value)
    return {key: each for key, each in table.items() if key != keys[0] or each is not None}


def recorder_words(name: str) -> list[str]:
    """What stands before a wrapped server's own command."""
    return ["agentkit", "record", "--name", name, "--"]
