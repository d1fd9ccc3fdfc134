import itertools
import json
import shutil
from contextlib import ExitStack

import pytest

from agentkit.process.task import Task
from agentkit.server.dispatch import dispatch
from agentkit.server.service import Service
from tests.support.programs import ROOT, require
from tests.support.repository import Repository
from tests.support.served import serving

_NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    """One server for each Agda and handshake, on the example library, since each takes seconds."""
    started = {}
    with ExitStack() as stack:

        def get(request, agda, mode):
            if agda == "agda-2.8":
                request.getfixturevalue("agda_2_8")
            require("agda")
            if (agda, mode) not in started:
                root = tmp_path_factory.mktemp("served") / "peano"
                ignore = shutil.ignore_patterns("_build")
                shutil.copytree(ROOT / "examples/peano", root, ignore=ignore)
                main = Repository.create(root)
                started[agda, mode] = served = stack.enter_context(serving(root, mode))
                served.main = main
            return started[agda, mode]

        yield get


@pytest.fixture(params=[("system-agda", "auto"), ("agda-2.8", "legacy")], ids="-".join)
def server(request, shared_server):
    return shared_server(request, *request.param)


@pytest.fixture
def tree(server):
    """A worktree for this test alone, made after the server was launched."""
    return server.main.add_worktree(f"tree-é{next(_NUMBERS)}")


@pytest.fixture
def direct():
    """Opens a folder's tools in this process, for setups in which the protocol plays no part."""
    require("agda")
    with ExitStack() as stack:

        def open_tools(folder):
            service = Service(folder)
            stack.callback(service.close)

            def call(tool, is_error=False, **arguments):
                plain = json.loads(json.dumps(arguments, default=str))
                reply = dispatch(service, Task(), tool, plain)
                assert is_error in (None, reply.is_error), reply.text
                return json.loads(reply.text)

            return call

        yield open_tools
