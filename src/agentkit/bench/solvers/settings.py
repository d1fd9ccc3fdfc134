"""A solver's own settings, which `--set KEY=VALUE` gives as text."""

import shlex
from typing import TypeVar

import msgspec
from msgspec import Struct

from agentkit.bench.solver import SolverOptions
from agentkit.errors import AgentkitError

Settings = TypeVar("Settings", bound=Struct)


def read_settings(options: SolverOptions, shape: type[Settings]) -> Settings:
    remedy = f"The solver `{options.name}` takes: {', '.join(shape.__struct_fields__)}."
    for key in options.extra:
        if key not in shape.__struct_fields__:
            raise AgentkitError(f"--set: unknown setting `{key}`", remedy)
    try:
        return msgspec.convert(options.extra, shape, strict=False)
    except msgspec.ValidationError as error:
        raise AgentkitError(f"--set: {error}", remedy) from error


def words_of(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise AgentkitError(f"`{text}`: {error}", "Quote it as a shell would.") from error
