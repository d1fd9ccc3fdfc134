"""A review of a change to one module of agda-algebras, beside a warm gate."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.gate import Clone
from benchmarks.harness import Result, duration, isolated_environment
from benchmarks.index import checked_library

# The first has about the median number of importers, and the second has most of the library.
EDITED = ("src/Setoid/Varieties/Closure.lagda.md", "src/Setoid/Homomorphisms/Properties.lagda.md")
_LEMMA = "\n```agda\nimport Level\nsame : Level.Level → Level.Level\nsame a = a\n```\n"


def run(scratch: Path) -> Iterator[Result]:
    environment = isolated_environment(scratch)
    library = Clone(checked_library(scratch, environment), environment)
    library.run("git", "add", "--all")
    library.run("git", "commit", "--quiet", "--message", "The base")
    library.run("agentkit", "gate")
    library.run("agentkit", "review", "HEAD")
    yield from reviews(library)


def reviews(library: Clone) -> Iterator[Result]:
    """The edit is gated first, as it is before any review, so that its interfaces exist."""
    for number, name in enumerate(EDITED):
        with (library.root / name).open("a") as file:
            file.write(_LEMMA.replace("same", f"same{number}"))
        library.run("agentkit", "gate")
        gate = library.seconds("agentkit", "gate", "--fresh")
        ours = library.seconds("agentkit", "review", "HEAD")
        case, peer = f"Review of an edit to {name}", f"warm gate, {duration(gate)}"
        yield Result(case, duration(ours), peer, f"{ours / gate:.2f}", "2", ours <= 2 * gate)
        library.run("git", "commit", "--quiet", "--all", "--message", "The next base")
        library.run("agentkit", "review", "HEAD")
