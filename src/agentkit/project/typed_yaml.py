"""YAML read into a declared shape, with every fault given its file and line."""

import difflib
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import msgspec.inspect
import yaml

from agentkit.errors import FileError, refuse_newer
from agentkit.files import read_text

MAX_YAML_BYTES = 256 * 1024
MAX_YAML_DEPTH = 32

Shape = TypeVar("Shape")

# libyaml is ten times quicker, and the commit hook reads YAML at every start.
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TOO_DEEP = f"nested deeper than the limit of {MAX_YAML_DEPTH}"
_REFERENCE = "See the settings reference in the manual."
_PASTED = {
    "\t": "Replace the tab with spaces.",
    "\u00a0": "Replace the no-break space with an ordinary one.",
    "```": "Remove the Markdown fence.",
}
_TYPE_NAMES = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "`key: value` lines",
    "null": "nothing",
}


def load_typed(path: Path, shape: type[Shape], newest_version: int | None = None) -> Shape:
    """Read the file as `shape`, a Struct. A `version` above `newest_version` is refused."""
    node = compose_yaml(path, read_text(path, MAX_YAML_BYTES))
    if node is None:
        node = yaml.MappingNode("tag:yaml.org,2002:map", [], yaml.Mark(str(path), 0, 0, 0, "", 0))
    if newest_version is not None:
        _refuse_newer(path, node, newest_version)
    raw = _read(path, node, msgspec.inspect.type_info(shape))
    loaded: Shape = _convert(path, node, raw, shape)
    return loaded


def compose_yaml(path: Path, text: str) -> yaml.Node | None:
    """The text of the file at `path` as YAML nodes, which know their lines. None when empty."""
    try:
        depth = 0
        for event in yaml.parse(text, _LOADER):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_YAML_DEPTH:
                line = event.start_mark.line + 1 if event.start_mark else None
                raise FileError(path, line, _TOO_DEEP, _REFERENCE)
        node: yaml.Node | None = yaml.compose(text, _LOADER)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        if "nesting depth" in str(error.problem):  # libyaml looks ahead, and may get there first.
            raise FileError(path, line, _TOO_DEEP, _REFERENCE) from error
        problem = f"not valid YAML: {error.problem}"
        raise FileError(path, line, problem, _syntax_remedy(text, line)) from error
    except yaml.reader.ReaderError as error:
        control = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, control.start()) + 1 if control else None
        raise FileError(path, line, "holds a control character", "Remove it.") from error
    except (OverflowError, ValueError) as error:
        raise FileError(path, None, "holds an invalid `\\U` escape", "Correct it.") from error
    return node


def _syntax_remedy(text: str, line: int | None) -> str:
    """The parser's words do not name what was pasted in. It may notice a line late."""
    nearby = "\n".join(text.split("\n")[max(line - 2, 0) : line]) if line else ""
    for pasted, remedy in _PASTED.items():
        if pasted in nearby:
            return remedy
    return "Indent with spaces, and quote a value that holds `: ` or starts with a symbol."


def _refuse_newer(path: Path, node: yaml.Node, newest: int) -> None:
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        written = str(value.value) if isinstance(value, yaml.ScalarNode) else ""
        if key.value == "version" and re.fullmatch("[0-9]{1,9}", written):
            refuse_newer(path, int(written), newest, line=_line(value))


def _read(path: Path, node: yaml.Node, shape: msgspec.inspect.Type) -> object:
    """Walk the node beside its shape, so that `command: true` is text and `hooks: no` is not."""
    inspect = msgspec.inspect
    if isinstance(shape, inspect.UnionType):
        shape = _alternative_for(node, shape)
    if isinstance(shape, inspect.StructType) and isinstance(node, yaml.MappingNode):
        return _read_struct(path, node, shape)
    if isinstance(shape, inspect.DictType) and isinstance(node, yaml.MappingNode):
        entries = _entries(path, node)
        return {key.value: _read(path, value, shape.value_type) for key, value in entries}
    if isinstance(shape, inspect.VarTupleType | inspect.ListType):
        items = node.value if isinstance(node, yaml.SequenceNode) else [node]
        return [_read(path, item, shape.item_type) for item in items]
    if not isinstance(node, yaml.ScalarNode):
        return [] if isinstance(node, yaml.SequenceNode) else {}
    if _is_null(node):
        return None
    if isinstance(shape, inspect.BoolType):
        return yaml.SafeLoader.bool_values.get(node.value.lower(), node.value)
    return node.value


def _alternative_for(node: yaml.Node, union: msgspec.inspect.UnionType) -> msgspec.inspect.Type:
    mappings = msgspec.inspect.StructType | msgspec.inspect.DictType
    wants_mapping = isinstance(node, yaml.MappingNode)
    fitting = (kind for kind in union.types if isinstance(kind, mappings) == wants_mapping)
    return next(fitting, union.types[0])


def _read_struct(path: Path, node: yaml.MappingNode, shape: msgspec.inspect.StructType) -> object:
    fields = {field.encode_name: field for field in shape.fields}
    declared = {field.encode_name: field.type for field in msgspec.structs.fields(shape.cls)}
    values = {}
    for key, value in _entries(path, node):
        if key.value not in fields:
            raise _unknown_setting(path, key, shape)
        if not _is_null(value):
            raw = _read(path, value, fields[key.value].type)
            _convert(path, key, raw, declared[key.value], f"`{key.value}`: ")
            values[key.value] = raw
    return values


def _entries(path: Path, node: yaml.MappingNode) -> list[tuple[yaml.Node, yaml.Node]]:
    seen = set()
    for key, _ in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise FileError(path, _line(key), "a key must be plain text", _REFERENCE)
        if key.value in seen:
            raise FileError(path, _line(key), f"`{key.value}` is set twice", "Keep one of the two.")
        seen.add(key.value)
    return list(node.value)


def _unknown_setting(path: Path, key: yaml.Node, shape: msgspec.inspect.StructType) -> FileError:
    known = [field.encode_name for field in shape.fields]
    # A setting written outside its section is as common as one misspelt.
    spellings = {
        inner.encode_name: f"{field.encode_name}.{inner.encode_name}"
        for field in shape.fields
        if isinstance(field.type, msgspec.inspect.StructType)
        for inner in field.type.fields
    } | {name: name for name in known}
    if nearest := difflib.get_close_matches(key.value.lower(), spellings, n=1):
        remedy = f"Did you mean `{spellings[nearest[0]]}`?"
    else:
        remedy = f"Known here: {', '.join(known)}."
    return FileError(path, _line(key), f"unknown setting `{key.value}`", remedy)


def _convert(path: Path, node: yaml.Node, raw: object, shape: Any, prefix: str = "") -> Any:
    try:
        return msgspec.convert(raw, shape, strict=False)
    except msgspec.ValidationError as error:
        problem = re.sub(r"`([a-z| ]+)`", _name_types, str(error))
        problem = prefix + problem[0].lower() + problem[1:]
        choices = getattr(msgspec.inspect.type_info(shape), "values", None)
        remedy = f"Use one of: {', '.join(map(str, choices))}." if choices else _REFERENCE
        raise FileError(path, _line(node), problem, remedy) from error


def _name_types(match: re.Match[str]) -> str:
    names = match[1].split(" | ")
    known = all(name in _TYPE_NAMES for name in names)
    return " or ".join(_TYPE_NAMES[name] for name in names) if known else match[0]


def _is_null(node: yaml.Node) -> bool:
    return node.tag == "tag:yaml.org,2002:null"


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1
