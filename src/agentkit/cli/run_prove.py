"""`agentkit prove`."""

from pathlib import Path

from agentkit.cli.indexing import shown_task
from agentkit.cli.output import PROBLEMS_FOUND, say_json
from agentkit.drivers.edits import unified_diff
from agentkit.drivers.registry import Drivers
from agentkit.drivers.types import Address
from agentkit.index.indexer import Indexer
from agentkit.project.project import open_project
from agentkit.prove.options import Options
from agentkit.prove.request import Request, prove, require_known
from agentkit.prove.text import summary_lines
from agentkit.search.catalogues import Catalogues
from agentkit.terminal import say


def run_prove(file: Path, line: int | None, options: Options, apply: bool, as_json: bool) -> int:
    project = open_project()
    with Drivers(project.checkout) as drivers, shown_task() as task:
        request = Request(
            project=project,
            driver=drivers.for_file(file),
            file=file,
            address=Address(line),
            options=options,
            apply=apply,
        )
        index, catalogues = Indexer(project, drivers).refresh(task), Catalogues(project)
        require_known(options.exclude, index, file)
        answer = prove(request, index, lambda: catalogues.of(index, task), task)
        root = drivers.worktrees.owner(file) or project.root
    run, patch = answer.run, unified_diff(answer.edit, root) if answer.edit else None
    if as_json:
        say_json({**run.describe(), "patch": patch})
    else:
        say("\n".join([*([patch] if patch else []), *summary_lines(run)]))
    return PROBLEMS_FOUND if run.solved < len(run.goals) else 0
