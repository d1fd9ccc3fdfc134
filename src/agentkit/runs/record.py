"""What every run has, whatever its kind."""

from datetime import datetime
from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta, Struct

RUN_FORMAT_VERSION = 1

Moment = Annotated[datetime, Meta(tz=True)]


class Finding(Struct, frozen=True, kw_only=True):
    """Something that a reader of the run should know. `rule` is a stable ID."""

    rule: str
    message: str
    file: str | None = None
    line: int | None = None


class Record(Struct, frozen=True, kw_only=True, tag_field="kind"):
    """A field added later needs a default, so that stored runs still open."""

    version: int = RUN_FORMAT_VERSION
    id: str
    started: Moment
    project: str | None = None
    session: str | None = None
    scripted: bool = False
    findings: tuple[Finding, ...] = ()

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    def as_it_stands(self) -> Self:
        """The stored record, brought up to date with whatever has happened to its process."""
        return self

    def describe(self) -> dict[str, Any]:
        """The run as `runs show --json` gives it."""
        described: dict[str, Any] = msgspec.to_builtins(self)
        return described
