"""A suite: `benchmark-index.jsonl`, in agda-native-air's format, and the files that it names."""

import fnmatch
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct

from agentkit.errors import AgentkitError, FileError, refuse_newer
from agentkit.files import read_text

INDEX_FILE = "benchmark-index.jsonl"
PROVENANCE_FILE = "provenance.json"
OBLIGATIONS_FOLDER, GOLD_FOLDER = "obligations", "gold"
SUITE_FORMAT_VERSION = 1
MINED_TAG = "mined"

_MAX_INDEX_BYTES = 256 * 1024 * 1024
# An ID also names a folder.
_ID = re.compile(r"[^\s/\\.][^\s/\\]{0,119}")


class Obligation(Struct, frozen=True, kw_only=True, rename="camel"):
    """One row of the index."""

    id: str
    source: str = ""
    """The library that it was taken from."""
    module: str = ""
    obligation: str
    """The path of the file with the holes."""
    gold: str
    """The path of a solution."""
    gold_term: str = ""
    """For people. It need not be a term."""
    hole: str
    """The name of the definition to complete; the first, where there are several."""
    type: str = ""
    difficulty: str = "unrated"
    domain: str = ""
    proof_strategy: str = ""
    tags: tuple[str, ...] = ()

    def tagged(self, prefix: str) -> tuple[str, ...]:
        """The values of the tags `PREFIX:VALUE`."""
        parts = (tag.partition(":") for tag in self.tags)
        return tuple(value for name, _, value in parts if name == prefix and value)

    @property
    def stratum(self) -> str:
        return "/".join(filter(None, (self.source, *self.tagged("stratum")[:1])))


class Provenance(Struct, frozen=True, kw_only=True):
    """How a suite was mined."""

    version: int = SUITE_FORMAT_VERSION
    library: str
    commit: str | None
    dirty: bool
    """Whether a tracked file differed from the commit."""
    toolchain: str
    corpus_digest: str
    """The digest of the index that it was mined from."""
    seed: int
    whole_modules: bool
    per_module: int | None
    tiers: str
    """How the tiers came about."""
    candidates: int
    left_out: dict[str, int]
    """How many definitions were passed over, by reason."""


class Problem(Struct, frozen=True):
    """An obligation with the text of its files, so that it can travel to another machine."""

    obligation: Obligation
    path: Path
    """Of the file with the holes."""
    content: bytes
    gold_path: Path
    gold: bytes


@dataclass(frozen=True)
class Suite:
    index_file: Path
    problems: tuple[Problem, ...]
    provenance: Provenance | None
    """None for a suite that `bench mine` did not make."""

    @property
    def name(self) -> str:
        return self.index_file.parent.name

    @cached_property
    def files(self) -> frozenset[Path]:
        return frozenset(path for each in self.problems for path in (each.path, each.gold_path))

    @cached_property
    def digest(self) -> str:
        """Of what is asked, wherever the files lie."""
        asked = [(e.obligation.id, e.obligation.tags, e.content, e.gold) for e in self.problems]
        return hashlib.sha256(msgspec.msgpack.encode(asked)).hexdigest()

    @cached_property
    def _by_id(self) -> dict[str, Problem]:
        return {each.obligation.id: each for each in self.problems}

    def selection(self, patterns: Sequence[str]) -> list[Problem]:
        """Those whose ID is one of these, or matches it as a glob. With none, all."""
        chosen: set[str] = set()
        for each in patterns or ["*"]:
            matched = [] if each in self._by_id else fnmatch.filter(self._by_id, each)
            chosen.update(matched or [self.problem(each).obligation.id])
        return [each for each in self.problems if each.obligation.id in chosen]

    def problem(self, wanted: str) -> Problem:
        by_id = self._by_id
        if wanted in by_id:
            return by_id[wanted]
        nearest = get_close_matches(wanted, by_id, n=1)
        hint = f"Did you mean `{nearest[0]}`? " if nearest else ""
        raise AgentkitError(
            f"the suite has no obligation `{wanted}`", f"{hint}The IDs are in {self.index_file}."
        )


def read_suite(path: Path) -> Suite:
    """`path` is the index, or the folder that holds it."""
    file = (path / INDEX_FILE if path.is_dir() else path).resolve()
    if not file.exists():
        remedy = f"Name a {INDEX_FILE}, or make one with `agentkit bench mine`."
        raise FileError(file, None, "there is no such suite", remedy)
    problems: dict[str, Problem] = {}
    for number, line in enumerate(read_text(file, _MAX_INDEX_BYTES).split("\n"), 1):
        if line.strip():
            problem = _problem(file, number, line)
            if problems.setdefault(problem.obligation.id, problem) is not problem:
                cause = f"the ID `{problem.obligation.id}` is used twice"
                raise FileError(file, number, cause, "Give each row its own.")
    if not problems:
        raise FileError(file, None, "holds no obligation", "Make a suite with `bench mine`.")
    return Suite(file, tuple(problems.values()), _provenance(file.with_name(PROVENANCE_FILE)))


def is_in_a_suite(path: Path) -> bool:
    """Whether it is an obligation or a gold, of whichever suite."""
    is_in_place = path.parent.name in (OBLIGATIONS_FOLDER, GOLD_FOLDER)
    return is_in_place and any((folder / INDEX_FILE).exists() for folder in path.parents)


def _problem(file: Path, number: int, line: str) -> Problem:
    try:
        row = msgspec.json.decode(line, type=Obligation)
    except msgspec.MsgspecError as error:
        remedy = "Each line is one JSON object, with at least id, obligation, gold and hole."
        raise FileError(file, number, str(error), remedy) from error
    if not (_ID.fullmatch(row.id) and row.id.isprintable()):
        remedy = "Use up to 120 characters, with no space or slash, and no dot at the start."
        raise FileError(file, number, f"`{row.id}` cannot be an ID", remedy)
    path, gold = (_locate(file, number, each) for each in (row.obligation, row.gold))
    return Problem(row, path, read_text(path).encode(), gold, read_text(gold).encode())


def _locate(index_file: Path, number: int, written: str) -> Path:
    """Paths start at a repository's root, which a suite that was copied has left behind."""
    parts = PurePosixPath(written).parts
    endings = (parts[start:] for start in range(max(1, len(parts) - 1)))
    inside = (index_file.parent.joinpath(*ending) for ending in endings)
    for path in (*inside, *(folder / written for folder in index_file.parents)):
        if "\0" not in written and path.is_file():
            return path.resolve()
    remedy = "Give its path from the repository's root, or from the suite's folder."
    raise FileError(index_file, number, f"there is no file `{written}`", remedy)


def _provenance(file: Path) -> Provenance | None:
    if not file.exists():
        return None
    try:
        fields = msgspec.json.decode(read_text(file), type=dict[str, object])
        if not isinstance(version := fields.get("version"), int):
            return None  # Another program's.
        refuse_newer(file, version, SUITE_FORMAT_VERSION)
        return msgspec.convert(fields, Provenance)
    except msgspec.MsgspecError as error:
        raise FileError(file, None, str(error), "Restore it, or mine the suite again.") from error
