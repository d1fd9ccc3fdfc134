"""The YAML that opens a `SKILL.md`, with the line of each field."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from agentkit.errors import FileError
from agentkit.project.typed_yaml import compose_yaml
from agentkit.reports.front_matter import FENCE, split_front_matter

MAX_FRONTMATTER_CHARACTERS = 32 * 1024

_FIRST_LINE = 1


@dataclass(frozen=True)
class Field:
    line: int
    value: str | dict[str, str] | None
    """None for any other shape, such as a list: the specification has no use for one."""


@dataclass(frozen=True)
class Frontmatter:
    fields: dict[str, Field]
    body: str
    """The Markdown, with blank lines in place of the frontmatter, which keeps its numbering."""

    def text(self, key: str) -> str:
        field = self.fields.get(key)
        return field.value.strip() if field and isinstance(field.value, str) else ""

    @property
    def metadata(self) -> dict[str, str]:
        field = self.fields.get("metadata")
        return field.value if field and isinstance(field.value, dict) else {}


def parse_frontmatter(path: Path, text: str) -> Frontmatter:
    source, body = split_front_matter(text)
    if source is None:
        raise FileError(
            path,
            _FIRST_LINE,
            "the frontmatter is never closed" if FENCE.match(text) else "there is no frontmatter",
            "Start the file with `name:` and `description:` between two lines of `---`.",
        )
    node = _compose(path, source)
    if not isinstance(node, yaml.MappingNode):
        problem = "the frontmatter has no `key: value` lines"
        raise FileError(path, _FIRST_LINE, problem, "Give it a `name:` and a `description:`.")
    fields: dict[str, Field] = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise FileError(path, line, "a key must be plain text", "Write `key: value`.")
        if key.value in fields:
            raise FileError(path, line, f"`{key.value}` is set twice", "Keep one of the two.")
        fields[key.value] = Field(line, _value(value))
    return Frontmatter(fields, body)


def _compose(path: Path, source: str) -> yaml.Node | None:
    if len(source) > MAX_FRONTMATTER_CHARACTERS:
        problem = f"the frontmatter is over the limit of {MAX_FRONTMATTER_CHARACTERS:,} characters"
        raise FileError(path, _FIRST_LINE, problem, "Move the detail into the body.")
    try:
        return compose_yaml(path, source)
    except FileError as error:
        if "\xa0" not in source:
            raise
        line = source.count("\n", 0, source.index("\xa0")) + 1
        problem = "not valid YAML, and this line holds a no-break space"
        raise FileError(path, line, problem, "Type a plain space.") from error


def _value(node: yaml.Node) -> str | dict[str, str] | None:
    if isinstance(node, yaml.ScalarNode):
        return str(node.value)
    if isinstance(node, yaml.MappingNode) and all(
        isinstance(part, yaml.ScalarNode) for entry in node.value for part in entry
    ):
        return {key.value: value.value for key, value in node.value}
    return None
