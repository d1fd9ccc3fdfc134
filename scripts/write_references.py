"""Write the command and settings references from the code. A test fails when they are stale."""

import ast
import inspect
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import msgspec.inspect
import typer

from agentkit.cli.app import build_app
from agentkit.cli.command_list import BY_PURPOSE
from agentkit.project.settings import Settings

REFERENCE = Path(__file__).resolve().parents[1] / "docs/reference"
NOTICE = "<!-- Written by scripts/write_references.py. Edit the help text or docstring instead. -->"

COMMANDS_OPENING = """\
# Commands

Commands work from any folder of any worktree, and never prompt without a terminal. With `--json`,
stdout holds one JSON value and nothing else; a failure is `{"error": {"cause", "remedy"}}`.
`agentkit --install-completion` sets up completion for your shell.

| Exit code | Meaning |
|---|---|
| 0 | Fine |
| 1 | A check found problems |
| 2 | Bad usage or input |
| 3 | A bug in agentkit |
| 130 | Interrupted |

`gate` and `runs wait` have [their own codes](../guides/gate.md), and `record` exits as its server
did. A closed pipe changes no exit code.
"""

SETTINGS_OPENING = """\
# Settings

Settings live in `agentkit.yaml`, in the repository's root or in the folder of a
[private install](../guides/private.md). Every setting is optional. A dot below stands for nesting,
and the path of a folder or profile is relative to the file:

```yaml
version: 1
gate:
  launcher: nix develop --command
  commands:
    check: make check
reports:
  folder: docs/field-reports
```

An unknown setting is an error that suggests the nearest one.

| Setting | Meaning | Takes |
|---|---|---|"""

VARIABLES = """
## Environment variables

| Variable | Effect |
|---|---|
| `AGENTKIT_SESSION` | Names the agent's session, for a client that exports none |
| `AGENTKIT_SCRIPTED=1` | Labels new runs as a script's work |
| `AGENTKIT_REMOTE` | Stands in for `remote.host`. Empty, it means this machine |
| `AGENTKIT_NO_LOG=1` | `record` and `serve` relay without logging |
| `AGENTKIT_DEBUG=1` | A bug prints its traceback |
| `NO_COLOR` | No colour on a terminal |
| `XDG_CACHE_HOME`, `XDG_DATA_HOME` | Where caches, and private installs, live |
"""


def all_commands() -> dict[tuple[str, ...], Any]:
    """Every command and group, by the words that name it."""

    def walk(path: tuple[str, ...], command: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
        yield path, command
        context = typer.Context(command)
        for name in command.list_commands(context) if hasattr(command, "commands") else ():
            yield from walk((*path, name), command.get_command(context, name))

    return dict(walk((), typer.main.get_command(build_app())))


def commands_page() -> str:
    leaves = {path: each for path, each in all_commands().items() if not hasattr(each, "commands")}
    lines = [NOTICE, "", COMMANDS_OPENING]
    for purpose, names in BY_PURPOSE.items():
        lines.append(f"## {purpose}\n")
        for path, command in leaves.items():
            if path[0] in names:
                lines += _section(" ".join(path), command)
    return "\n".join(lines)


def settings_page() -> str:
    return "\n".join([NOTICE, "", SETTINGS_OPENING, *_setting_rows(Settings, ""), VARIABLES])


PAGES = {"commands.md": commands_page, "settings.md": settings_page}


def _section(name: str, command: Any) -> Iterator[str]:
    yield f"### {name}\n\n{inspect.cleandoc(command.help)}\n"
    yield f"```sh\n{command.epilog.removeprefix('Example: ')}\n```\n"
    if rows := [_parameter_row(each) for each in command.params if not each.hidden]:
        yield "\n".join(["| Argument | Meaning |", "|---|---|", *rows, ""])


def _parameter_row(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        spelling = parameter.metavar or parameter.name.upper()
    else:
        value = "" if parameter.is_flag else f" {parameter.metavar or parameter.name.upper()}"
        spelling = ", ".join(parameter.opts) + value
    return _row(f"`{spelling.replace('|', '/')}`", parameter.help or "")


def _setting_rows(section: type, prefix: str) -> Iterator[str]:
    meanings, defaults = _attribute_docstrings(section), section()
    for field in msgspec.structs.fields(section):
        shape = msgspec.inspect.type_info(field.type)
        if isinstance(shape, msgspec.inspect.StructType):
            yield from _setting_rows(shape.cls, f"{prefix}{field.name}.")
            continue
        default = getattr(defaults, field.name)
        meaning = meanings[field.name]
        if default not in (None, (), {}):
            meaning += f" Default: `{json.dumps(default).strip(chr(34))}`."
        yield _row(f"`{prefix}{field.name}`", meaning, _takes(shape))


def _attribute_docstrings(section: type) -> dict[str, str]:
    [definition] = ast.parse(inspect.getsource(section)).body
    return {
        field.target.id: following.value.value
        for field, following in itertools.pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(following, ast.Expr)
    }


def _takes(shape: msgspec.inspect.Type) -> str:
    match shape:
        case msgspec.inspect.UnionType(types=(first, *_)):
            return _takes(first)
        case msgspec.inspect.LiteralType(values=values):
            return ", ".join(f"`{value}`" for value in values)
        case msgspec.inspect.VarTupleType(item_type=item):
            return f"list of {_takes(item)}"
        case msgspec.inspect.DictType():
            return "`name: text` lines"
        case msgspec.inspect.BoolType():
            return "`true`, `false`"
        case msgspec.inspect.IntType() | msgspec.inspect.FloatType():
            return "number"
    return "text"


def _row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()) for cell in cells) + " |"


if __name__ == "__main__":
    for file, page in PAGES.items():
        (REFERENCE / file).write_text(page(), encoding="utf-8")
