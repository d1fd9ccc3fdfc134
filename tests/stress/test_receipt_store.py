"""`runs prune` and `runs push` under kills, a full disk, and several at once."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from agentkit.project.checkout import find_checkout
from agentkit.runs.store import Store
from tests.support.faults import on_a_small_disk
from tests.support.installing import cli
from tests.support.killer import Killer
from tests.support.reports import receipt
from tests.support.repository import Repository
from tests.support.stored import stored

pytestmark = pytest.mark.slow


def add_receipts(repository, count=40):
    """Made up, on sources that no commit has."""
    store = Store(find_checkout(repository.root))
    receipts = [receipt(scripted=True) for _ in range(count)]
    for each in receipts:
        store.save(each)
    return {each.id for each in receipts}


def ids(repository):
    return {run["id"] for run in stored(repository)}


def pushed_to(remote):
    remote.git("fsck", "--no-dangling")
    names = remote.git("ls-tree", "--name-only", "refs/agentkit/receipts").split()
    return {name.removesuffix(".json") for name in names}


@pytest.fixture
def remote(project, tmp_path):
    project.git("clone", "--quiet", "--bare", project.root, tmp_path / "remote.git")
    project.git("remote", "add", "origin", tmp_path / "remote.git")
    return Repository(tmp_path / "remote.git")


@pytest.fixture
def protected(project):
    """The head's receipt, and a cited run."""
    [cited] = add_receipts(project, 1)
    cli(project, "runs", "cite", cited)
    return {cited, cli(project, "gate", "--json").json["id"]}


def test_a_killed_prune_keeps_what_must_stay(project, protected):
    add_receipts(project)
    for _ in Killer(project).kills(lambda number: ["runs", "prune", "--keep", "0"]):
        assert protected <= ids(project)
        add_receipts(project)
    cli(project, "runs", "prune", "--keep", "0")
    assert ids(project) == protected


def test_a_killed_push_can_be_repeated(project, remote):
    made = add_receipts(project)
    for _ in Killer(project).kills(lambda number: ["runs", "push"]):
        made |= add_receipts(project, 10)
        # A real server would not die with its client, and so would leave no lock.
        (remote.root / "refs/agentkit/receipts.lock").unlink(missing_ok=True)
    (project.root / ".git/refs/agentkit/remotes/origin.lock").touch()
    cli(project, "runs", "push")
    assert pushed_to(remote) == made == ids(project)


@pytest.mark.parametrize("room", [0, 24 * 1024])
def test_on_a_full_disk_push_fails_cleanly_and_prune_makes_room(project, remote, protected, room):
    add_receipts(project)
    with on_a_small_disk(project) as copy:
        copy.fill(room)
        assert "a bug in agentkit" not in copy.agentkit("runs", "push", expect=2).output
        assert len(copy.agentkit("runs", "prune", "--keep", "0", "--json").json["removed"]) == 40
        copy.agentkit("runs", "push")
        copy.git("fsck", "--no-dangling")
    assert pushed_to(remote) == protected


def test_pushes_from_several_clones_at_once_all_arrive(project, remote, tmp_path):
    project.git("clone", "--quiet", remote.root, tmp_path / "other")
    clones = [project, Repository(tmp_path / "other")]
    made = set().union(*map(add_receipts, clones))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda clone: clone.agentkit("runs", "push"), clones * 2))
    assert pushed_to(remote) == made


def test_two_prunes_beside_a_gate_remove_each_run_once(project, protected):
    old = add_receipts(project)
    commands = [["gate"], *[["runs", "prune", "--keep", "0"]] * 2]
    with ThreadPoolExecutor(3) as pool:
        gate, *prunes = pool.map(lambda words: project.agentkit(*words, "--json").json, commands)
    removed = [each for prune in prunes for each in prune["removed"]]
    assert len(removed) == len(set(removed)) and old <= set(removed)
    assert gate["id"] in ids(project)
