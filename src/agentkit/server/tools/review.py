"""`review_changes`."""

from typing import Annotated

from agentkit.process.task import Task
from agentkit.project.project import open_project
from agentkit.review.request import review
from agentkit.server.service import Service
from agentkit.server.tools.answers import Answer
from agentkit.server.tools.arguments import Arguments, said
from agentkit.server.tools.tool import Tool

_CHANGES_LISTED = 40


class ReviewChanges(Arguments, frozen=True, kw_only=True):
    base: Annotated[str, said("BASE or BASE..HEAD. Default: where the branch began.")] | None = None


def review_changes(service: Service, task: Task, arguments: ReviewChanges) -> Answer:
    run = review(open_project(service.folder), arguments.base, task, service.drivers)
    described = run.describe()
    return {
        "id": run.id,
        "needsAPerson": run.concerns > 0,
        "counts": {kind: count for kind, count in run.counts.items() if count},
        "changes": described["changes"][:_CHANGES_LISTED],
        "truncated": len(run.changes) > _CHANGES_LISTED,
        "unknown": run.unknown,
    }


TOOLS = {
    "review_changes": Tool(
        ReviewChanges,
        review_changes,
        "What the branch changed mathematically: statements, meanings, removals, assumptions, "
        "options and the gate. Call it before you report, and state what needs a person.",
        checker=None,
    )
}
