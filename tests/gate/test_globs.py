"""A pattern means the same when paths are matched, copied and cleaned away."""

from pathlib import Path

import pytest

from agentkit.sources.globs import Globs
from tests.support.gates import gate, settings
from tests.support.repository import Repository

DEEP = "spec/agda/_build/M.agdai"


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("*/_build/**/*.agdai", [DEEP]),
        ("*.agdai", [DEEP]),
        ("spec/*", ["spec/agda"]),
        ("spec/agda/**/*", ["spec/agda/_build", DEEP]),
        ("./spec/", ["spec"]),
        ("_build", []),
        ("../*", []),
    ],
)
def test_what_is_found_matches(tmp_path, pattern, found):
    Repository(tmp_path).write({DEEP: "", ".git/_build/G.agdai": "", "inner/_build/I.agdai": ""})
    globs = Globs([pattern])
    assert globs.find(tmp_path, skipped=[tmp_path / "inner"]) == found
    assert (DEEP in globs) == bool(found)


def test_a_deep_cache_reaches_a_new_worktree_and_the_scratch_checkout(repo):
    repo.write({".gitignore": "_build\n", "proof": "", **settings(f"cat {DEEP}", profile="agda")})
    repo.commit("Configure")
    repo.write({DEEP: "warm", "proof": "Not staged"})
    receipt = gate(repo, staged=True)
    assert receipt.checkout and Path(receipt.log).read_text() == "warm"
    assert Path(gate(repo.add_worktree("sibling")).log).read_text() == "warm"


def test_the_scratch_checkout_keeps_exactly_the_outputs(repo):
    litter = "mkdir -p a/b/out c/d/empty; touch a/b/out/kept a/b/litter a/top; git init -q e"
    command = f"find . -name .git -prune -o -print; {litter}"
    repo.write(settings(command, profile="command", outputs=["*/out", "top"]))
    repo.commit("Configure")
    repo.replace("agentkit.yaml", "gate:", "gate:  # Not staged")
    gate(repo, staged=True)
    left = Path(gate(repo, staged=True, fresh=True).log).read_text().split()
    assert set(left) == {".", "./agentkit.yaml", "./a", "./a/b", "./a/b/out", "./a/b/out/kept"}
