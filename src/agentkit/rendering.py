"""Jinja templates: the shipped ones, behind any that the user overrides."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from agentkit.errors import FileError
from agentkit.resources import shipped


@cache
def environment(overrides: tuple[Path, ...] = ()) -> jinja2.Environment:
    """Templates named `*.html.j2` escape what they are given; the others are plain text."""
    return SandboxedEnvironment(
        loader=jinja2.FileSystemLoader([*overrides, shipped("templates")], encoding="utf-8-sig"),
        autoescape=jinja2.select_autoescape(["html.j2"]),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def render(template: str, overrides: Sequence[Path] = (), /, **values: object) -> str:
    try:
        return environment(tuple(overrides)).get_template(template).render(values)
    except (jinja2.TemplateError, UnicodeDecodeError) as error:
        own = next((path for folder in overrides if (path := folder / template).exists()), None)
        if own is None:
            raise
        raise FileError(
            own,
            getattr(error, "lineno", None),
            str(error),
            f"Mend the template, or start again from {shipped('templates') / template}.",
        ) from error
