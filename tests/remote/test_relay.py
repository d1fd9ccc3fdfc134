"""What passes between the two machines arrives whole, however it is cut up."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentkit.process.budget import Budget
from agentkit.process.child import Child
from agentkit.process.task import Task
from agentkit.project.project import open_project
from agentkit.toolchain.detect import gate_setup
from agentkit.toolchain.environment import Environment
from agentkit.toolchain.remote.machine import Machine, PathMap
from agentkit.toolchain.remote.relay import mapped_back
from tests.support.programs import require

MACHINE = Machine("far", (), 30, "/far")
ROOT, STORE = "/home/a/lib", "/home/a/lib/.git/server"
PATHS = PathMap(MACHINE, [ROOT, STORE])


def test_a_path_is_mapped_only_where_it_starts_and_ends():
    copy, store = MACHINE.copy_of(ROOT), MACHINE.copy_of(STORE)
    for near, far in {
        f"--include-path={ROOT}/src": f"--include-path={copy}/src",
        f"{STORE}/mirror{ROOT}/A.agda": f"{store}/mirror{ROOT}/A.agda",
        f"{ROOT}rary {ROOT}-2 /x{ROOT}": f"{ROOT}rary {ROOT}-2 /x{ROOT}",
    }.items():
        assert (PATHS.there(near), PATHS.here(far.encode())) == (far, near.encode())
    assert PATHS.here(f"({ROOT}/A.agda)".encode()) == f"(/elsewhere{ROOT}/A.agda)".encode()


@given(
    st.lists(st.sampled_from([ROOT, MACHINE.copy_of(ROOT), MACHINE.copy_of(STORE), *"/ x\n\x1e"])),
    st.integers(1, 9),
)
def test_output_is_the_same_in_chunks_of_any_size(pieces, size):
    text = "".join(pieces).encode()
    sent, written = text + b"\x1etoken 7\n", []
    chunks = (sent[start : start + size] for start in range(0, len(sent), size))
    assert mapped_back(chunks, written.append, PATHS, b"token") == 7
    assert b"".join(written) == PATHS.here(text)
    assert mapped_back([sent[:-1]], written.append, PATHS, b"token") is None


@pytest.fixture(params=["sh", "bash"])
def far_shell(request, far):
    """Many systems' `sh` is bash, which treats signals differently."""
    (link := far.programs / "sh").symlink_to(require(request.param))
    yield
    link.unlink()


def test_input_an_interrupt_and_the_exit_code_pass_through(repo, far, far_shell, monkeypatch):
    repo.write({"agentkit.yaml": far.settings().replace("  host: far\n", "")})
    monkeypatch.setenv("AGENTKIT_REMOTE", "far")
    budget = Budget(Task(), 120, 1 << 30)
    environment = Environment(repo.root, gate_setup(open_project(repo.root)), budget)
    text = " a\\n ₁\f\t$HOME \n\nno newline"
    script = "od -An -v -tx1 | tr -d ' \\n'; echo; "
    script += "sh -c 'echo ready; exec sleep 600'; sleep 2; exit 7"
    with Child(environment.command(repo.root, ["sh", "-c", script]), takes_input=True) as child:
        child.send(text, is_last=True)
        lines = child.lines(budget)
        assert (next(lines), next(lines)) == (os.fsencode(text).hex(), "ready")
        assert environment.interrupt(child)
        assert child.wait(budget) == 7
