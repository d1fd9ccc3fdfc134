import pytest

from agentkit.project.checkout import Checkout, find_checkout
from agentkit.project.git import REPOSITORY_VARIABLES
from tests.support.repository import Repository


def test_every_repository_variable_of_this_git_is_known(repo):
    assert set(repo.git("rev-parse", "--local-env-vars").split()) <= REPOSITORY_VARIABLES


def test_a_hooks_variables_do_not_move_the_root(repo, monkeypatch):
    other = repo.add_worktree("other")
    other.write({"src/A.agda": ""})
    monkeypatch.setenv("GIT_DIR", other.git("rev-parse", "--absolute-git-dir"))
    checkout = find_checkout(other.root / "src")
    assert checkout == Checkout(other.root, repo.root / ".git")
    assert checkout.worktrees() == [repo.root, other.root]


def test_without_a_repository_the_settings_file_marks_the_root(tmp_path):
    Repository(tmp_path).write({"agentkit.yaml": "", "src/A.agda": ""})
    assert find_checkout(tmp_path / "src") == Checkout(tmp_path, None)


@pytest.mark.parametrize(
    ("origin", "name"),
    [
        ("https://example.invalid/owner/lib.git", "owner/lib"),
        ("https://user:token@example.invalid/owner/lib/", "owner/lib"),
        ("git@example.invalid:owner/lib.git", "owner/lib"),
        ("ssh://git@example.invalid:22/owner/lib", "owner/lib"),
        ("https://user:token@example.invalid/lib.git", "repo"),
        ("/srv/someone/lib.git", "repo"),
        ("file:///srv/someone/lib.git", "repo"),
    ],
)
def test_the_name_holds_no_host_path_or_credential(repo, origin, name):
    repo.git("remote", "add", "origin", origin)
    assert find_checkout(repo.root).name() == name
