"""Jinja templates: the shipped ones, behind any that the user overrides."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import jinja2
from jinja2 import nodes
from jinja2.sandbox import SandboxedEnvironment

from agentkit.errors import FileError
from agentkit.files import read_text
from agentkit.resources import shipped

# Before a template's name: the next one of that name, further down.
_BELOW = "^"


class _LayeredLoader(jinja2.BaseLoader):
    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders

    def get_source(
        self, environment: jinja2.Environment, template: str
    ) -> tuple[str, str, Callable[[], bool]]:
        name = template.lstrip(_BELOW)
        holders = [folder for folder in self._folders if (folder / name).is_file()]
        holders = holders[len(template) - len(name) :]
        loader = jinja2.FileSystemLoader(holders, encoding="utf-8-sig")
        source, path, is_current = loader.get_source(environment, name)
        if holders[1:]:
            _refuse_lost_text(environment, name, source, path, holders[1:])
        return source, path, is_current


class _LayeredEnvironment(SandboxedEnvironment):
    def join_path(self, template: str, parent: str) -> str:
        """A template that extends or includes its own name means the one that it overrides."""
        return _BELOW + parent if template == parent.lstrip(_BELOW) else template


def _refuse_lost_text(
    environment: jinja2.Environment, name: str, source: str, path: str, below: Sequence[Path]
) -> None:
    """Jinja drops in silence whatever an extending template has outside its parents' blocks."""
    tree = environment.parse(source, name, path)
    if not any(each.template == nodes.Const(name) for each in tree.find_all(nodes.Extends)):
        return
    parents = (environment.parse(read_text(folder / name)) for folder in below)
    blocks = dict.fromkeys(each.name for parent in parents for each in parent.find_all(nodes.Block))
    for node in tree.body:
        is_text = isinstance(node, nodes.Output) and any(
            not isinstance(part, nodes.TemplateData) or part.data.strip() for part in node.nodes
        )
        if is_text or (isinstance(node, nodes.Block) and node.name not in blocks):
            remedy = f"Put it in one of those blocks: {', '.join(blocks) or 'there are none'}."
            raise FileError(path, node.lineno, "is in no block of the template it extends", remedy)


@cache
def environment(overrides: tuple[Path, ...] = ()) -> jinja2.Environment:
    """Templates named `*.html.j2` escape what they are given; the others are plain text."""
    return _LayeredEnvironment(
        loader=_LayeredLoader([*overrides, shipped("templates")]),
        autoescape=jinja2.select_autoescape(["html.j2"]),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=bool(overrides),
    )


def render(template: str, overrides: Sequence[Path] = (), /, **values: object) -> str:
    try:
        return environment(tuple(overrides)).get_template(template).render(values)
    except (jinja2.TemplateError, UnicodeDecodeError, RecursionError) as error:
        own = next((path for folder in overrides if (path := folder / template).exists()), None)
        if own is None:
            raise
        raise FileError(
            getattr(error, "filename", None) or own,
            getattr(error, "lineno", None),
            str(error),
            f"Mend the template, or start again from {shipped('templates') / template}.",
        ) from error
