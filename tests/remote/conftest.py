from pathlib import Path

import pytest

from agentkit.toolchain.remote.machine import Machine
from tests.support.sshd import far_machine


@pytest.fixture(scope="session")
def far(tmp_path_factory):
    with far_machine(tmp_path_factory.mktemp("sshd")) as machine:
        yield machine


@pytest.fixture
def copy_of(far):
    machine = Machine("far", (), 30, f"{far.home}/.cache/agentkit/remote")
    return lambda repo: Path(machine.copy_of(str(repo.root)))
