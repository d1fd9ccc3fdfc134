"""The sources of skills and instruction that lie over the shipped ones, the lowest first.

The team's are listed in the settings: git URLs, and folders of the project. Any other folder is
personal. Only the clone that named it knows where it is, and the others keep what came from it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from agentkit.errors import AgentkitError
from agentkit.install.notes import Note
from agentkit.install.ownership import Ownership, SourceRecord
from agentkit.install.pieces.base import digest_of
from agentkit.install.remote import Remote
from agentkit.install.visibility import ignored
from agentkit.project.project import Project
from agentkit.skills.finding import skill_folders_in

ADDITION_FILE = "instruction.md"


@dataclass(frozen=True)
class Layer:
    record: SourceRecord
    folder: Path | None
    """None where this machine cannot read it."""

    def skills(self) -> list[Path]:
        return skill_folders_in(self.folder / "skills") if self.folder else []


def layer_paths(layers: Sequence[Layer], name: str) -> Iterator[Path]:
    """That file or folder, in each layer that has it."""
    paths = (layer.folder / name for layer in layers if layer.folder)
    return (path for path in paths if path.exists())


def source_name(project: Project, private: bool, given: str) -> str | Path:
    """What a flag names: a team's source as the settings list it, or a personal folder."""
    if re.match(r"https?://[^/@]*@|\w+://[^/@]*:[^/@]*@", given):
        remedy = "Leave it out, and let git's credential helper or an SSH key supply it."
        raise AgentkitError("a source's URL may not hold a login, since it is saved", remedy)
    folder = Path(given).expanduser().resolve()
    if Remote.parse(given) and not _holds_content(folder):
        return given
    if Remote.parse(str(folder)) and not _holds_content(folder):
        return str(folder)
    if private or not folder.is_relative_to(project.root) or ignored(project.root, [folder]):
        return folder
    return folder.relative_to(project.root).as_posix()


def choose_sources(
    project: Project,
    ownership: Ownership,
    added: Sequence[str | Path],
    dropped: Sequence[str | Path],
) -> list[str]:
    """Bring the ownership's list in line with the settings and flags. Returns the team's part."""
    known = {record.name: record for record in ownership.sources}
    team = dict.fromkeys(project.settings.agents.sources)
    records = [known.get(name) or SourceRecord(name=name) for name in team]
    for position, record in enumerate(ownership.sources):
        if record.personal:
            records.insert(position, record)
    unlisted = (name for name in ownership.source_folders if name not in known)
    records += (SourceRecord(name=name, personal=True) for name in unlisted)
    for source in dropped:
        ownership.source_folders.pop(records.pop(_position(records, ownership, source)).name, None)
    places = [_add(records, ownership, source) for source in added]
    # The flags' order holds, also among sources that were there before.
    for place, record in zip(
        sorted(set(places)), [records[at] for at in dict.fromkeys(places)], strict=True
    ):
        records[place] = record
    ownership.sources = tuple(sorted(records, key=_is_the_projects_own))
    return [record.name for record in ownership.sources if not record.personal]


def open_layers(
    project: Project, ownership: Ownership, newest: bool, notes: list[Note]
) -> list[Layer]:
    """Read each source, and record what it gives. With `newest`, git sources move on."""
    layers = []
    for record in ownership.sources:
        if remote := Remote.parse(record.name):
            layer = _fetch(remote, record, newest, notes)
        elif not record.personal:
            layer = Layer(record, project.path(record.name))
        else:
            layer = _personal(record, ownership.source_folders.get(record.name), notes)
        if layer.folder:
            _require_content(layer.folder, record.name if remote else layer.folder)
            names = tuple(folder.name for folder in layer.skills())
            layer = Layer(replace(layer.record, skills=names), layer.folder)
        layers.append(layer)
    ownership.sources = tuple(layer.record for layer in layers)
    return layers


def _add(records: list[SourceRecord], ownership: Ownership, source: str | Path) -> int:
    """A source that is named again keeps its place, and loses its recorded commit."""
    place = _find(records, ownership, source)
    if isinstance(source, str):
        record = SourceRecord(name=source)
    else:
        _require_content(source, source)
        place = _same_elsewhere(records, ownership, source) if place is None else place
        new = SourceRecord(name=f"folder-{digest_of(str(source))[:6]}", personal=True)
        record = new if place is None else records[place]
        ownership.source_folders[record.name] = source
    place = len(records) if place is None else place
    records[place : place + 1] = [record]
    return place


def _find(records: list[SourceRecord], ownership: Ownership, source: str | Path) -> int | None:
    for place, record in enumerate(records):
        if isinstance(source, Path):
            # A teammate's folder can be named only as the lock names it.
            same = source == ownership.source_folders.get(record.name) or source.name == record.name
        else:
            same = source.partition("#")[0] == record.name.partition("#")[0]
        if same:
            return place
    return None


def _position(records: list[SourceRecord], ownership: Ownership, source: str | Path) -> int:
    place = _find(records, ownership, source)
    if place is None:
        names = (str(ownership.source_folders.get(each.name, each.name)) for each in records)
        raise AgentkitError(
            f"{source} is not a source of this install",
            f"Its sources are: {', '.join(names) or 'none'}.",
        )
    return place


def _same_elsewhere(records: list[SourceRecord], ownership: Ownership, folder: Path) -> int | None:
    """The source that this folder is the new place of, or this machine's copy of."""
    names = {each.name for each in skill_folders_in(folder / "skills")}
    for place, record in enumerate(records):
        known = ownership.source_folders.get(record.name)
        alike = names & set(record.skills) or not (names or record.skills)
        if record.personal and alike and not (known and known.is_dir()):
            return place
    return None


def _is_the_projects_own(record: SourceRecord) -> bool:
    return not (
        record.personal or Remote.parse(record.name) or record.name.startswith(("..", "/", "~"))
    )


def _fetch(remote: Remote, record: SourceRecord, newest: bool, notes: list[Note]) -> Layer:
    try:
        folder = remote.files(None if newest else record.commit)
    except AgentkitError as error:
        if newest or not record.commit:
            raise
        message = f"{error.cause.splitlines()[0]}. What came from it stays as it is"
        notes.append(Note("advice", None, message, error.remedy))
        return Layer(record, None)
    return Layer(replace(record, commit=folder.name), folder)


def _personal(record: SourceRecord, folder: Path | None, notes: list[Note]) -> Layer:
    if folder and not folder.is_dir():
        message = "is gone, so what came from it stays as it is"
        remedy = "Name its new place with --from, or drop it with --without."
        notes.append(Note("advice", folder, message, remedy))
        return Layer(record, None)
    return Layer(record, folder)


def _holds_content(folder: Path) -> bool:
    return any((folder / name).exists() for name in ("skills", "templates", ADDITION_FILE))


def _require_content(folder: Path, shown: object) -> None:
    if not _holds_content(folder):
        raise AgentkitError(
            f"{shown} has neither a `skills` nor a `templates` folder, nor an {ADDITION_FILE}",
            "Name the folder or repository that holds them, with --from or in `agents.sources`.",
        )
