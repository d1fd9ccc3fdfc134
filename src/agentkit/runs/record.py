"""What every run has, whatever its kind."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import msgspec
from msgspec import Meta, Struct

from agentkit.runs.facts import Fact
from agentkit.runs.redaction import Disclosure

RUN_FORMAT_VERSION = 1

Moment = Annotated[datetime, Meta(tz=True)]


class Finding(Struct, frozen=True, kw_only=True):
    """Something that a reader of the run should know. `rule` is a stable ID."""

    rule: str
    message: str
    file: str | None = None
    line: int | None = None


class Badge(NamedTuple):
    """A word that the site sets apart, in the colour of its meaning."""

    word: str
    muted: bool = False
    """Without the colour, since the word decides nothing here."""


class Record(Struct, frozen=True, kw_only=True, tag_field="kind"):
    """The base of each kind in `runs.kinds`, which must define `title`, `headline` and `redacted`.

    A field added later needs a default, so that stored runs still open.
    """

    title: ClassVar[str]
    """Heads the site's list of these runs."""
    imported: ClassVar[bool] = False
    """Another program may choose the ID, which then says nothing of the kind."""
    identifies_session: ClassVar[bool] = False
    """Naming such a run to `report new` decides which session the report is about."""
    searchable: ClassVar[bool] = False
    """The site's search covers its page. Any run's ID finds the reports that cite it."""
    subjects: ClassVar[str] = ""
    """The words that turn a report's sentence to such runs, as "gate" does."""
    supersedes: ClassVar[bool] = False
    """The last such run tells how the work ended, and the earlier ones only how it went."""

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

    @property
    def is_running(self) -> bool:
        """Whether it may still change, and so cannot be cited."""
        return False

    def with_current_status(self) -> Self:
        """The stored record, brought up to date with whatever has happened to its process."""
        return self

    def as_it_stands(self) -> Self:
        """The first release's name for `with_current_status`."""
        return self.with_current_status()

    def headline(self) -> str:
        """One line on what ran and how it went, for `runs list` and `runs show`."""
        raise NotImplementedError

    def brief_result(self) -> Sequence[str | Badge]:
        """How it went, in the few words that the site puts beside its ID."""
        return [self.headline()]

    def facts(self) -> list[tuple[str, str]]:
        """The labelled values that `runs show` prints under the headline."""
        return []

    def checkable_facts(self) -> Iterable[Fact]:
        """All that a report may state of this run."""
        return ()

    def names_in_prose(self) -> tuple[str, ...]:
        """The words or code spans that pick this run among those of its kind."""
        return (self.id,)

    def citation_notes(self, sessions: Sequence[str]) -> list[str]:
        """What a report on `sessions` says of it in the Evidence bullet. No brackets."""
        return []

    def redacted(self, disclosure: Disclosure) -> Self:
        """The copy that may leave this machine."""
        raise NotImplementedError

    def discloses_names(self) -> bool:
        """Whether this cited copy holds names that a private project leaves out."""
        return self != self.redacted(Disclosure(names=False))

    def describe(self) -> dict[str, Any]:
        """The run as `runs show --json` gives it."""
        described: dict[str, Any] = msgspec.to_builtins(self)
        return described
