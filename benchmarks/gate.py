"""The gate on agda-algebras, beside bare `make check` and pre-commit."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import (
    LIBRARY_SETTINGS,
    Result,
    agda_algebras,
    duration,
    isolated_environment,
    seconds_of,
    side_by_side,
)

WARM_ROUNDS, COMMIT_ROUNDS = 3, 15
GIGABYTE = 10**9

_IDLE_HOOK = """repos:
- repo: local
  hooks:
  - {id: idle, name: idle, entry: "true", language: system, always_run: true}
"""
# Run in a process of its own, so that the largest of its children is the command measured.
_PEAK_OF = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak * (1 if sys.platform == "darwin" else 1024))
"""


@dataclass(frozen=True)
class Clone:
    root: Path
    environment: dict[str, str]

    def run(self, *command: str | Path) -> str:
        done = subprocess.run(
            command, cwd=self.root, env=self.environment, check=True, capture_output=True
        )
        return (done.stdout + done.stderr).decode(errors="replace")

    def seconds(self, *command: str | Path) -> float:
        return seconds_of(lambda: self.run(*command))


def run(scratch: Path) -> Iterator[Result]:
    library = clone(scratch, "library", isolated_environment(scratch))
    yield flood(library)
    # Minutes long, so it runs once. It also makes the cache that the other cases need.
    cold = library.seconds("make", "check")
    yield new_worktree(library, cold)
    yield from warm_cases(library)


def clone(scratch: Path, name: str, environment: dict[str, str]) -> Clone:
    Clone(scratch, environment).run("git", "clone", "--quiet", agda_algebras(), name)
    made = Clone(scratch / name, environment)
    (made.root / "agentkit.yaml").write_text(LIBRARY_SETTINGS)
    made.run("git", "add", "agentkit.yaml")
    made.run("git", "commit", "--quiet", "--message", "Configure the gate")
    return made


def new_worktree(library: Clone, cold: float) -> Result:
    worktree = Clone(library.root.with_name("worktree"), library.environment)
    library.run("git", "worktree", "add", "--quiet", "--detach", worktree.root)
    first = worktree.seconds("agentkit", "gate")
    return Result(
        case="First gate in a new worktree",
        ours=duration(first),
        peer=f"cold `make check` {duration(cold)}",
        ratio=f"{cold / first:.1f} times faster",
        target="5 times faster",
        met=cold / first >= 5,
    )


def warm_cases(library: Clone) -> Iterator[Result]:
    gated, bare = side_by_side(
        lambda: library.seconds("agentkit", "gate"),
        lambda: library.seconds("make", "check"),
        rounds=WARM_ROUNDS,
    )
    yield Result(
        case="Warm gate",
        ours=duration(gated),
        peer=f"bare `make check` {duration(bare)}",
        ratio=f"{gated - bare:+.2f} s, {gated / bare - 1:+.1%}",
        target="at most 3% or 1 s more",
        met=gated - bare <= max(1, 0.03 * bare),
    )
    yield from gated_commit(library, bare)


def gated_commit(library: Clone, warm: float) -> Iterator[Result]:
    peer = clone(library.root.parent, "pre-commit", library.environment)
    (peer.root / ".pre-commit-config.yaml").write_text(_IDLE_HOOK)
    peer.run("git", "add", ".pre-commit-config.yaml")
    peer.run("pre-commit", "install")
    hook = library.root / ".git/hooks/pre-commit"
    hook.write_text("#!/bin/sh\nexec agentkit hook commit\n")
    hook.chmod(0o755)
    commit_prose(peer)
    if "reused" not in commit_prose(library):
        raise RuntimeError("the commit did not reuse the gate's receipt")
    ours, idle = side_by_side(
        lambda: seconds_of(lambda: commit_prose(library)),
        lambda: seconds_of(lambda: commit_prose(peer)),
        rounds=COMMIT_ROUNDS,
    )
    for name, theirs, factor, target in (
        ("warm `make check`", warm, 100, "100 times faster"),
        ("pre-commit with an idle hook", idle, 1, "no slower"),
    ):
        yield Result(
            case="Commit of sources already gated",
            ours=duration(ours),
            peer=f"{name} {duration(theirs)}",
            ratio=f"{theirs / ours:.3g} times as fast",
            target=target,
            met=theirs / ours >= factor,
        )


def commit_prose(clone: Clone) -> str:
    """The sources stay as they were gated, though the tree does not."""
    with (clone.root / "README.md").open("a") as readme:
        readme.write("More prose.\n")
    return clone.run("git", "commit", "--quiet", "--all", "--message", "Work")


def flood(library: Clone) -> Result:
    printing = f"yes 'A line of ordinary output from a build.' | head -c {GIGABYTE}"
    gate = ("agentkit", "gate", "--", "sh", "-c", printing)
    peak = int(library.run(sys.executable, "-c", _PEAK_OF, *gate))
    logs = library.root / ".git/agentkit/logs"
    if max(log.stat().st_size for log in logs.iterdir()) != GIGABYTE:
        raise RuntimeError("the log does not hold all of the output")
    shutil.rmtree(logs)
    return Result(
        case="A command that prints 1 GB",
        ours=f"{peak / 1e6:.0f} MB",
        peer="none",
        ratio=f"{peak / 100e6:.0%} of the limit",
        target="under 100 MB",
        met=peak < 100e6,
    )
