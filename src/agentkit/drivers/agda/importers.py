"""One batch run over a file and every module of its library that imports it."""

import tempfile
from dataclasses import replace
from pathlib import Path

from agentkit.checkers.agda.library import LIBRARY_SUFFIX
from agentkit.drivers.agda.batch import BatchRun, run_batch
from agentkit.drivers.agda.imports import ImportGraph, summary
from agentkit.drivers.agda.root_module import root_module
from agentkit.drivers.agda.target import Target
from agentkit.process.budget import Budget

_ROOT = "AgentkitImporters"


def check_importers(
    target: Target, budget: Budget, max_heap_mb: int | None
) -> tuple[BatchRun, tuple[str, ...]]:
    """The run, and the importers. Agda starts once, since loading interfaces is most of a check."""
    graph = ImportGraph(target.includes)
    importers = graph.importers_of(target.module)
    files = [target.source, *(graph.files[each] for each in importers)]
    options = {*target.library.field("flags")}.union(*(summary(each).options for each in files))
    text = root_module(_ROOT, (target.module, *importers), options)
    with tempfile.TemporaryDirectory(dir=target.workspace.scratch("importers")) as name:
        folder = Path(name)
        # Without a library of its own, its interface would go to the user's `_build`.
        (folder / f"importers{LIBRARY_SUFFIX}").write_text("include: .\n")
        (root := folder / f"{_ROOT}.agda").write_text(text, "utf-8")
        flags = target.flags.with_library(target.library).including(folder)
        run = run_batch(replace(target, flags=flags), budget, max_heap_mb=max_heap_mb, root=root)
    alone = target.executable.equivalent(target.library.root, target.command(target.source))
    # The root is gone by now, and a list of every importer would be most of the answer.
    equivalent = f"{alone} # and the same for each of `importers`"
    return replace(run, equivalent=equivalent), tuple(importers)
