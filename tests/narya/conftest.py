import json
from contextlib import ExitStack

import pytest

from agentkit.process.task import Task
from agentkit.server.dispatch import dispatch
from agentkit.server.service import Service


@pytest.fixture
def tools():
    """Opens a project's Narya tools in this process: `tools(repo)("start", file=…)`."""
    with ExitStack() as stack:

        def open_tools(repository):
            service = Service(repository.root)
            stack.callback(service.close)

            def call(tool, task=None, **arguments):
                reply = dispatch(service, task or Task(), f"narya_{tool}", arguments)
                answer = json.loads(reply.text)
                assert not reply.is_error and answer["ok"] != ("reason" in answer), answer
                assert answer["ok"] or isinstance(answer["error"], str)
                return answer

            call.service = service
            return call

        yield open_tools
