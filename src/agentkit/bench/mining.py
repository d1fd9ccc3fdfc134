"""Making a suite of a library's own lemmas. It reads the index, and checks nothing."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import msgspec

from agentkit.bench import tiers
from agentkit.bench.candidates import Candidates
from agentkit.bench.suite import (
    GOLD_FOLDER,
    INDEX_FILE,
    MINED_TAG,
    OBLIGATIONS_FOLDER,
    PROVENANCE_FILE,
    Obligation,
    Provenance,
)
from agentkit.checkers.declarations import Declaration, spelled
from agentkit.drivers.registry import Drivers
from agentkit.errors import AgentkitError, FileError
from agentkit.files import write_atomically
from agentkit.index.index import Index
from agentkit.index.indexer import Indexer
from agentkit.process.task import Task
from agentkit.project.git import ask_git
from agentkit.project.project import Project

_GOLD_TERM_CHARACTERS = 200


@dataclass(frozen=True, kw_only=True)
class MiningOptions:
    count: int
    seed: int = 0
    whole_modules: bool = False
    per_module: int | None = None
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    """Each names a module with those beneath it, or a lemma, and may be a glob."""
    rejected: Sequence[str] = ()
    """The IDs of obligations that did not verify."""


class Mined(NamedTuple):
    rows: list[Obligation]
    provenance: Provenance


def mine(project: Project, folder: Path, options: MiningOptions, task: Task) -> Mined:
    folder = folder.resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FileError(folder, None, "is not an empty folder", "Name a new one, or remove it.")
    with Drivers(project.checkout) as drivers:
        index = Indexer(project, drivers).refresh(task)
        exercises = drivers.get(project.root, index.checker).exercises
    candidates = Candidates(index, exercises)
    pool = _pool(index, candidates, options)
    left_out: Counter[str] = Counter()
    chosen = sorted(
        _drawn(pool, candidates, options, left_out, task),
        key=lambda lemmas: (lemmas[0].module, lemmas[0].line),
    )
    if not chosen:
        why = "; ".join(f"{number}: {reason}" for reason, number in left_out.items())
        cause = f"no lemma here can be made an obligation{f' ({why})' if why else ''}"
        raise AgentkitError(cause, "`agentkit index` lists the modules that do not check.")
    rows: list[Obligation] = []
    files: dict[Path, str] = {}
    inside = folder.relative_to(project.root) if folder.is_relative_to(project.root) else Path()
    for lemmas in chosen:
        name, original = _name(lemmas, options), candidates.original(lemmas[0].module)
        made = exercises.make(original, lemmas, not options.whole_modules, name)
        paths = [Path(each, name + exercises.suffix) for each in (OBLIGATIONS_FOLDER, GOLD_FOLDER)]
        files |= dict(zip(paths, made, strict=True))
        rows.append(_row(index, candidates, lemmas, name, [str(inside / e) for e in paths]))
    provenance = Provenance(
        library=rows[0].source,
        commit=project.checkout.head(),
        dirty=bool(ask_git(project.root, "status", "--porcelain", "--untracked-files=no")),
        toolchain=index.toolchain,
        corpus_digest=index.digest,
        seed=options.seed,
        whole_modules=options.whole_modules,
        per_module=options.per_module,
        tiers=tiers.RULES,
        candidates=len(pool),
        left_out=dict(left_out.most_common()),
    )
    for path, text in files.items():
        write_atomically(folder / path, text.encode())
    described = msgspec.json.format(msgspec.json.encode(provenance))
    write_atomically(folder / PROVENANCE_FILE, described + b"\n")
    # Last, so that a folder with an index is whole.
    write_atomically(folder / INDEX_FILE, msgspec.json.Encoder().encode_lines(rows))
    return Mined(rows, provenance)


def _pool(index: Index, candidates: Candidates, options: MiningOptions) -> list[list[Declaration]]:
    """What may become one obligation each, in the seed's order."""
    modules = [each.name for each in index.entries.values() if each.library.is_own]
    lemmas = [each for module in modules for each in candidates.in_module(module)]
    for pattern in (*options.include, *options.exclude):
        if not any(_matches(each, [pattern]) for each in lemmas):
            remedy = "Name a module such as `Data.Nat`, a lemma in full, or a glob."
            raise AgentkitError(f"`{pattern}` matches no lemma of this library", remedy)
    groups: dict[str, list[Declaration]] = {}
    for each in lemmas:
        if _matches(each, options.include or ["*"]) and not _matches(each, options.exclude):
            groups.setdefault(each.module if options.whole_modules else each.name, []).append(each)
    # By a hash of each name, so that a library that grows keeps most of its sample.
    return [groups[key] for key in sorted(groups, key=lambda key: _hash(f"{options.seed} {key}"))]


def _matches(lemma: Declaration, patterns: Sequence[str]) -> bool:
    return any(
        f"{lemma.name}.".startswith(f"{each}.")
        or any(fnmatchcase(name, each) for name in (lemma.name, lemma.module))
        for each in patterns
    )


def _drawn(
    pool: list[list[Declaration]],
    candidates: Candidates,
    options: MiningOptions,
    left_out: Counter[str],
    task: Task,
) -> Iterator[list[Declaration]]:
    taken: Counter[str] = Counter()
    for group in pool:
        if taken.total() == options.count:
            return
        task.stop_if_cancelled()
        task.activity = f"Mined {taken.total():,} of {options.count:,}"
        if taken[group[0].module] == options.per_module:
            continue
        if _name(group, options) in options.rejected:
            left_out["it does not verify"] += 1
            continue
        objections = [candidates.objection(each, options.whole_modules) for each in group]
        left_out.update(filter(None, objections))
        if fit := [each for each, why in zip(group, objections, strict=True) if not why]:
            taken[group[0].module] += 1
            yield fit


def _name(lemmas: Sequence[Declaration], options: MiningOptions) -> str:
    """The ID, and the new module's name. A lemma's own may not suit a file or a shell."""
    module = re.sub(r"[\W_]+", "-", lemmas[0].module).strip("-")[-100:]
    return f"{module}-{'whole' if options.whole_modules else _hash(lemmas[0].name)[:6]}"


def _hash(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()


def _row(
    index: Index, candidates: Candidates, lemmas: list[Declaration], name: str, paths: list[str]
) -> Obligation:
    first, names = lemmas[0], [each.name for each in lemmas]
    proofs = [tiers.proof_of(index, candidates.propositions, each) for each in lemmas]
    twins = (twin.name for each in lemmas for twin in candidates.twins_of(each))
    targets = (cited for each in proofs for cited in each.lemmas)
    domain = re.split(r"[./]", first.module)[0]
    tags = (
        MINED_TAG,
        "tier:computed",
        f"stratum:{domain}",
        *(f"restates:{each}" for each in names),
        *(f"twin:{each}" for each in twins if each not in names),
        *(f"target:{each}" for each in targets if each not in names),
    )
    return Obligation(
        id=name,
        source=index.entries[first.module].library.name,
        module=first.module,
        obligation=paths[0],
        gold=paths[1],
        gold_term=spelled(index.syntax(first).body)[:_GOLD_TERM_CHARACTERS],
        hole=first.short_name,
        type=first.type,
        difficulty=tiers.hardest(proofs),
        domain=domain,
        proof_strategy=proofs[0].strategy if len(proofs) == 1 else "module",
        tags=tuple(dict.fromkeys(tags)),
    )
