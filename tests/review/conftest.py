import pytest

from agentkit.process.task import Task
from agentkit.project.project import open_project
from agentkit.review.request import review
from tests.index.conftest import cache, make_library  # noqa: F401


@pytest.fixture
def reviewed():
    return lambda repo, revisions=None: review(open_project(repo.root), revisions, Task())


def kinds_by_name(run):
    found = {}
    for change in run.changes:
        found.setdefault(change.name, set()).add(change.kind)
    return found
