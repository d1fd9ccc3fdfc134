"""Small projects with a gate, and that gate run in this process."""

import time
from contextlib import suppress

import psutil
import yaml

from agentkit.gate.control import Control
from agentkit.gate.request import Request, judge
from agentkit.gate.reuse.cache_read import read_reuse_cache
from agentkit.gate.reuse.lookup import decide_reuse
from agentkit.gate.verify import verify_commits
from agentkit.project.project import open_project
from agentkit.sources.staged import read_staged
from tests.support.repository import Repository

GOOD = "module Good where\ndata T : Set where t : T\n"
BAD = "module Bad where\ndata T : Set where t : T\nwrong : T\nwrong = Set\n"
AGDA_LIBRARY = {
    "lib.agda-lib": "name: lib\ninclude: .\n",
    ".gitignore": "_build/\n",
    "Good.agda": GOOD,
}


def settings(command=None, **gate):
    if command:
        gate["commands"] = {"check": command}
    return {"agentkit.yaml": yaml.safe_dump({"gate": gate}, sort_keys=False)}


def makefile(*recipe, heading=".PHONY: check"):
    return {"Makefile": f"{heading}\ncheck:\n" + "".join(f"\t{line}\n" for line in recipe)}


def agda_project(folder, *files):
    merged = {name: text for each in (AGDA_LIBRARY, *files) for name, text in each.items()}
    return Repository.create(folder / "lib", merged)


def outcome(repository, control=None, **request):
    return judge(open_project(repository.root), Request(**request), control or Control())


def gate(repository, control=None, **request):
    return outcome(repository, control, **request).receipt


def rules(receipt):
    return set(receipt.finding_counts)


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return answer


def pids_in(path, count=1):
    """Waits until the command has written that many process IDs."""
    eventually(lambda: path.exists() and path.read_text().count("\n") >= count)
    return [int(word) for word in path.read_text().split()]


def is_gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def is_verified(repository):
    return bool(verify_commits(open_project(repository.root), "HEAD")[0].receipt)


def is_cached(repository):
    return bool(read_reuse_cache(open_project(repository.root).checkout))


def refusal(repository):
    """Why a commit could not reuse a receipt, or None if it could. The cache must not disagree."""
    staged = read_staged(open_project(repository.root))
    chosen = Request().gate(staged.project)
    reuse = decide_reuse(staged.project, chosen, staged.snapshot(chosen.profile))
    assert reuse.receipt or not is_cached(repository)
    return reuse.refusal
