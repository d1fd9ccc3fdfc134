"""Writing a corpus: its rows, their archive, provenance, coverage and a card."""

import gzip
import hashlib
import json
import os
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from agentkit import __version__
from agentkit.checkers.language import Trees
from agentkit.errors import AgentkitError, FileError
from agentkit.index.corpus.card import card
from agentkit.index.corpus.rows import ROW_SCHEMA, TREE_VERSION, rows_of
from agentkit.index.corpus.source import source_of
from agentkit.index.index import Entry, Index
from agentkit.process.task import Task
from agentkit.project.checkout import Checkout

ROWS, ARCHIVE, CARD = "corpus.jsonl", "corpus.jsonl.gz", "README.md"
COVERAGE, PROVENANCE = "coverage.json", "provenance.json"
_FILES = (ROWS, ARCHIVE, COVERAGE, CARD, PROVENANCE)
_PRODUCER = "agentkit"


class Export(NamedTuple):
    provenance: dict[str, Any]
    coverage: dict[str, Any]


def require_free(folder: Path) -> None:
    """Only an earlier export may be replaced."""
    if folder.exists() and not folder.is_dir():
        raise FileError(folder, None, "not a folder", "Name a new or empty folder.")
    taken = [name for name in _FILES if os.path.lexists(folder / name)]
    try:
        producer = json.loads((folder / PROVENANCE).read_bytes())["producer"]["name"]
    except (OSError, ValueError, LookupError, TypeError):
        producer = None
    if taken and producer != _PRODUCER:
        problem = "exists, and is no part of an earlier export"
        raise FileError(folder / taken[0], None, problem, "Name a new or empty folder.")


def export_corpus(index: Index, checkout: Checkout, folder: Path, task: Task) -> Export:
    """Of the project's own modules. One that does not check has no rows, and is a failure."""
    require_free(folder)
    if (trees := index.language().trees) is None:
        cause = f"a corpus needs each type as a tree, and {index.toolchain} gives none"
        raise AgentkitError(cause, "Export an Agda library.")
    began = _now()
    own = sorted((e for e in index.entries.values() if e.library.is_own), key=lambda e: e.name)
    library = ", ".join(sorted({each.library.name for each in own}))
    sources = os.path.commonpath([os.path.dirname(each.file) for each in own] or [""])  # noqa: PTH120
    source = source_of(checkout, library, sources or ".", folder.resolve())
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".agentkit-") as scratch:
        draft = Path(scratch)
        coverage = _coverage(index, library, own, _write_rows(index, trees, own, draft, task))
        summary = coverage["summary"]
        provenance = {
            "schema": "agda-strux.provenance.v0",
            "corpus": {
                "library": library,
                "rowSchema": ROW_SCHEMA,
                "typeAstVersions": [TREE_VERSION],
                "rows": summary["rows"],
                "bytes": (draft / ROWS).stat().st_size,
                "sha256": _sha256(draft / ROWS),
                "gzipBytes": (draft / ARCHIVE).stat().st_size,
                "gzipSha256": _sha256(draft / ARCHIVE),
            },
            "source": msgspec.to_builtins(source),
            "producer": {"name": _PRODUCER, "version": __version__},
            "toolchain": {index.checker: index.toolchain, "agdaLibraries": _dependencies(index)},
            "run": {"startedAt": began, "finishedAt": _now()},
            "coverage": {key: value for key, value in summary.items() if key != "rows"},
        }
        for name, value in ((PROVENANCE, provenance), (COVERAGE, coverage)):
            text = json.dumps(value, indent=2, ensure_ascii=False) + "\n"
            (draft / name).write_text(text, encoding="utf-8")
        (draft / CARD).write_text(card(provenance, index.toolchain, coverage), encoding="utf-8")
        # Provenance first, so that an export that was cut short can be replaced.
        for name in reversed(_FILES):
            (draft / name).replace(folder / name)
    return Export(provenance, coverage)


def _write_rows(
    index: Index, trees: Trees, entries: list[Entry], folder: Path, task: Task
) -> dict[str, int]:
    counts = {}
    with (
        (folder / ROWS).open("wb") as plain,
        (folder / ARCHIVE).open("wb") as packed,
        gzip.GzipFile(filename="", mode="wb", fileobj=packed, mtime=0) as archive,
    ):
        for entry in (each for each in entries if each.status == "checked"):
            task.activity = f"Exporting {entry.name}"
            lines = [msgspec.json.encode(row) + b"\n" for row in rows_of(index, trees, entry.name)]
            plain.writelines(lines)
            archive.writelines(lines)
            counts[entry.name] = len(lines)
    return counts


def _coverage(
    index: Index, library: str, entries: list[Entry], counts: dict[str, int]
) -> dict[str, Any]:
    failures = [
        {"module": each.name, "file": each.file, "reason": _without_paths(index, each)}
        for each in entries
        if each.name not in counts
    ]
    return {
        "schema": "agda-strux.coverage.v0",
        "library": library,
        "summary": {
            "attempted": len(entries),
            "succeeded": len(counts),
            "failed": len(failures),
            "notAttempted": 0,
            "rows": sum(counts.values()),
        },
        "failures": failures,
        "modules": [
            {
                "module": each.name,
                "file": each.file,
                "status": "succeeded" if each.name in counts else "failed",
                "rows": counts.get(each.name, 0),
            }
            for each in entries
        ],
    }


def _without_paths(index: Index, entry: Entry) -> str:
    """Its problem, with only the last part of each path, which a bracket or quote may precede."""
    words = (index.module(entry.name).problem or "").split()
    return " ".join(word.rpartition("/")[2] if "/" in word[:2] else word for word in words)


def _dependencies(index: Index) -> list[str]:
    libraries = {each.library for each in index.entries.values()}
    return sorted(each.name for each in libraries if not each.is_own)


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
