"""Pieces of a YAML file. An edit is kept only if a real parser sees that change and no other."""

import json
import re
import textwrap
from typing import Any, Self

import yaml
from msgspec.structs import replace

from agentkit.errors import FileError
from agentkit.install.pieces.base import (
    BY_HAND,
    EDITED,
    QUOTED,
    Container,
    Document,
    Keys,
    Piece,
    SomeKeys,
    digest_of,
    lookup,
    with_value,
)
from agentkit.install.pieces.blocks import Block

MAX_YAML_NODES = 100_000
"""With aliases written out."""

Member = tuple[yaml.Node, yaml.Node]


def parse_yaml(document: Document) -> Any:
    """The file's data, with every scalar as text."""
    try:
        root = yaml.compose(document.text, yaml.BaseLoader)
        if root and _size(root, {}) > MAX_YAML_NODES:
            raise document.fault(0, f"holds more than the limit of {MAX_YAML_NODES:,} values")
        return yaml.load(document.text, yaml.BaseLoader)
    except RecursionError:
        raise document.fault(0, "nested too deeply") from None
    except yaml.MarkedYAMLError as error:
        offset = error.problem_mark.index if error.problem_mark else 0
        raise document.fault(offset, f"not valid YAML: {error.problem}") from error
    except yaml.reader.ReaderError as error:
        raise document.fault(error.position, "not valid UTF-8 text") from error
    except (OverflowError, ValueError) as error:
        offset = max(document.text.find("\\U"), 0)
        raise document.fault(offset, "holds an invalid `\\U` escape") from error


class YamlContainer(Container, frozen=True, kw_only=True, tag="yaml"):
    def release(self, document: Document) -> bool:
        if not (found := _member(document, self.keys)):
            return True
        value = found[1]
        if _end(value) > value.start_mark.index:
            return False
        _restore(document, self.keys, self.was)
        return True


class Setting(Piece, frozen=True, kw_only=True, tag="setting"):
    """One value in the user's own settings file, set because a flag asked for it."""

    keys: SomeKeys
    was: str | None = None
    """What followed the key before; None if it was not set."""

    @property
    def label(self) -> str:
        return f"`{'.'.join(self.keys)}`"

    def find(self, document: Document) -> str | None:
        value = lookup(parse_yaml(document), self.keys)
        if value is None:
            return None
        return EDITED if _holds_comment(document, self.keys) else digest_of(value)

    def add(self, document: Document, content: str | list[str]) -> Self:
        wanted = with_value(parse_yaml(document), self.keys, content)
        was = _assign(document, self.keys, " " + json.dumps(content, ensure_ascii=False))
        _verify(document, self.keys, wanted, "Set it there by hand, and leave out the flag.")
        return replace(self, was=was)

    def replace(self, document: Document, content: str | list[str]) -> Self:
        self.add(document, content)
        return self

    def remove(self, document: Document) -> None:
        _restore(document, self.keys, self.was)


class PreCommitEntry(Block, frozen=True, kw_only=True, tag="pre-commit-entry"):
    """The last element of `repos`."""

    def expected(self, content: str) -> str:
        return digest_of([super().expected(content), True])

    def find(self, document: Document) -> str | None:
        repos = lookup(parse_yaml(document), ("repos",))
        if not (span := self.span(document)):
            return None
        block = textwrap.dedent(document.text[slice(*span)].replace("\r\n", "\n"))
        # Hooks that the user adds below the block belong to this entry, so they count as an edit.
        try:
            alone = isinstance(repos, list) and yaml.load(block, yaml.BaseLoader)[0] in repos
        except (yaml.YAMLError, LookupError, TypeError):
            alone = False
        return digest_of([digest_of(block.rstrip()), alone])

    def add(self, document: Document, content: str) -> Self:
        data = parse_yaml(document)
        repos = [*(lookup(data, ("repos",)) or []), *yaml.load(content, yaml.BaseLoader)]
        key, value = _open(document, ("repos",))
        text, indent = document.text, " " * (key.start_mark.column + 2)
        if isinstance(value, yaml.SequenceNode):
            indent = re.findall(" *", text[text.rfind("\n", 0, value.start_mark.index) + 1 :])[0]
        offset = text.find("\n", _end(value) - 1) + 1 or len(text)
        piece = self.insert(document, offset, textwrap.indent(self.marked(content), indent))
        wanted = with_value(data, ("repos",), repos)
        _verify(document, ("repos",), wanted, "Write it as `- repo:` lines, or use `--hook git`.")
        return piece

    def replace(self, document: Document, content: str) -> Self:
        if span := self.span(document):
            indent = re.findall(" *", document.text[span[0] :])[0]
            document.splice(*span, document.lines(textwrap.indent(self.marked(content), indent)))
        return self


def _open(document: Document, keys: Keys) -> Member:
    """The member at `keys`, made if need be, and ready for indented lines if it was empty."""
    found = _member(document, keys)
    if found is None or not found[1].value or found[1].value in ("null", "~"):
        document.remember(YamlContainer(keys=keys, was=_assign(document, keys, "")))
        found = _member(document, keys)
    if found is None:
        raise _unsupported(document, keys, BY_HAND)
    return found


def _assign(document: Document, keys: Keys, value: str) -> str | None:
    """Write `value` after the key's colon, and return what stood there."""
    if found := _member(document, keys):
        start, end = _after_colon(document, found[0]), _end(found[1])
        was = document.text[start:end]
        document.splice(start, end, value)
        return was
    parent_key, parent = _open(document, keys[:-1]) if keys[1:] else (None, _root(document))
    text, newline, line = document.text, document.newline, f"{keys[-1]}:{value}"
    is_mapping = isinstance(parent, yaml.MappingNode)
    column = parent.start_mark.column if parent and is_mapping else None
    if isinstance(parent, yaml.MappingNode) and parent.flow_style:
        document.splice(parent.start_mark.index + 1, parent.start_mark.index + 1, f"{line} , ")
    elif parent_key:
        at = _line_end(text, parent_key.end_mark.index)
        document.splice(at, at, newline + " " * (column or parent_key.start_mark.column + 2) + line)
    elif text.endswith("\n") or not text:
        document.text += " " * (column or 0) + line + newline
    else:
        document.text += newline + " " * (column or 0) + line
    return None


def _restore(document: Document, keys: Keys, was: str | None) -> None:
    if was is not None:
        _assign(document, keys, was)
    elif found := _member(document, keys):
        text, start, end = document.text, found[0].start_mark.index, _end(found[1])
        line_start = text.rfind("\n", 0, start) + 1
        if text[line_start:start].strip():
            end += len(re.findall(r"(?: *, ?)?", text[end:])[0])
        elif not text[end : _line_end(text, end)].strip():
            start, end = line_start, _line_end(text, end)
            if start:
                start -= 2 if text.startswith("\r\n", start - 2) else 1
            else:
                end += len(document.newline)
        document.splice(start, end)


def _holds_comment(document: Document, keys: Keys) -> bool:
    """Between the key and the end of its value, where restoring the value would take it away."""
    found = _member(document, keys)
    written = document.text[found[0].end_mark.index : _end(found[1])] if found else ""
    return "#" in QUOTED.sub("", written)


def _verify(document: Document, keys: Keys, wanted: Any, remedy: str) -> None:
    try:
        same = parse_yaml(document) == wanted
    except FileError:
        same = False
    if not same:
        raise _unsupported(document, keys, remedy)


def _unsupported(document: Document, keys: Keys, remedy: str) -> FileError:
    problem = f"`{'.'.join(keys)}` is written in a form that agentkit cannot edit safely"
    return document.fault(max(document.text.find(keys[0]), 0), problem, remedy)


def _root(document: Document) -> yaml.Node | None:
    parse_yaml(document)
    root: yaml.Node | None = yaml.compose(document.text, yaml.BaseLoader)
    return root


def _member(document: Document, keys: Keys) -> Member | None:
    node, found = _root(document), None
    for key in keys:
        members = node.value if isinstance(node, yaml.MappingNode) else []
        found = next((each for each in members if each[0].value == key), None)
        node = found[1] if found else None
    return found


def _end(node: yaml.Node) -> int:
    """Where a value's own text ends. PyYAML's mark takes in the comments after a block."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last = node.value[-1]
        return _end(last[1] if isinstance(node, yaml.MappingNode) else last)
    end: int = node.end_mark.index
    if isinstance(node, yaml.ScalarNode) and node.style in ("|", ">"):
        return len(str(node.end_mark.buffer)[:end].rstrip())
    return end


def _after_colon(document: Document, key: yaml.Node) -> int:
    return document.text.find(":", key.end_mark.index) + 1


def _line_end(text: str, offset: int) -> int:
    end = re.compile(r"\r?\n|\Z").search(text, offset)
    return end.start() if end else len(text)


def _size(node: yaml.Node, known: dict[int, int]) -> int:
    if id(node) not in known:
        children = node.value if isinstance(node, yaml.CollectionNode) else []
        if isinstance(node, yaml.MappingNode):
            children = [each for pair in children for each in pair]
        known[id(node)] = 1 + sum(_size(child, known) for child in children)
    return known[id(node)]
