"""A file's table of contents, from its text as it now stands. No checker runs."""

from pathlib import Path

from msgspec import Struct

from agentkit.checkers.declarations import Kind, spelled
from agentkit.drivers.errors import Refusal
from agentkit.drivers.registry import Drivers


class Import(Struct, frozen=True):
    module: str
    line: int
    text: str


class Heading(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    """Within the module."""
    kind: Kind
    type: str = ""
    line: int
    end_line: int
    parameters: tuple[str, ...] = ()
    """Of the inner modules that hold it."""
    private: bool = False
    has_holes: bool = False


class Outline(Struct, frozen=True, kw_only=True):
    module: str
    options: tuple[str, ...]
    parameters: str
    imports: list[Import]
    declarations: list[Heading]
    """Without the contents of `where` blocks, and without private renamings."""


def outline(drivers: Drivers, file: Path, worktree: Path | None = None) -> Outline:
    reader = drivers.for_file(file, worktree).reader()
    try:
        reading = reader.read_text(file, file.read_bytes())
    except OSError as error:
        raise Refusal(f"{file} cannot be read ({error.strerror})", "Check the path.") from error
    module = reading.module
    return Outline(
        module=module.name,
        options=module.options,
        parameters=module.parameters,
        imports=[
            Import(each.module, each.line, spelled(each.tokens))
            for each in reading.openings
            if each.imports
        ],
        declarations=[
            Heading(
                name=each.name.removeprefix(f"{module.name}."),
                kind=each.kind,
                type=each.type,
                line=each.line,
                end_line=each.end_line,
                parameters=each.parameters[1:] if module.parameters else each.parameters,
                private=each.private,
                has_holes="hole" in each.marks,
            )
            for each in module.declarations
            if not each.local and not (each.private and each.kind == "alias")
        ],
    )
