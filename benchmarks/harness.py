"""What the benchmarks share: timing side by side, peers, and the shape of a result."""

import os
import statistics
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TOOLCHAINS = Path(os.environ.get("AGENTKIT_TEST_TOOLCHAINS", ROOT / ".toolchains"))
# No launcher, also where Nix is installed: both sides use the Agda on PATH.
LIBRARY_SETTINGS = "gate:\n  profile: agda-algebras\n  commands:\n    check: make check\n"


class Unavailable(Exception):
    """A benchmark cannot run here. The message says what it needs."""


@dataclass(frozen=True)
class Result:
    case: str
    ours: str
    """Our figure with its unit."""
    peer: str
    """The peer's name and figure."""
    ratio: str
    target: str
    met: bool


def isolated_environment(scratch: Path) -> dict[str, str]:
    """An empty HOME, this agentkit and Agda 2.8 on PATH, and no agent's variables."""
    home = scratch / "home"
    home.mkdir(parents=True, exist_ok=True)
    (home / ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.invalid\n")
    path = [sysconfig.get_path("scripts"), str(TOOLCHAINS / "agda-2.8/bin"), os.environ["PATH"]]
    return {"HOME": str(home), "PATH": os.pathsep.join(path), "LC_ALL": "C.UTF-8"}


def agda_algebras() -> Path:
    """A checkout of ualib/agda-algebras. Benchmarks clone it, and leave it as it is."""
    if not (checkout := os.environ.get("AGENTKIT_BENCH_LIBRARY")):
        raise Unavailable("set AGENTKIT_BENCH_LIBRARY to a checkout of ualib/agda-algebras")
    return Path(checkout).resolve()


def python_peer(requirement: str) -> Path:
    """The `bin` folder of a virtual environment that holds the pinned requirement."""
    home = TOOLCHAINS / "peers" / requirement.replace("==", "-")
    if not (home / "installed").exists():
        _install([sys.executable, "-m", "venv", home])
        _install([home / "bin/python", "-m", "pip", "install", "--quiet", requirement])
        (home / "installed").touch()
    return home / "bin"


def npm_peer(*packages: str) -> Path:
    """The `.bin` folder of a prefix that holds the pinned packages."""
    home = TOOLCHAINS / "peers" / packages[0].replace("@", "-").replace("/", "-")
    if not (home / "installed").exists():
        home.mkdir(parents=True, exist_ok=True)
        _install(["npm", "install", "--silent", "--prefix", home, *packages])
        (home / "installed").touch()
    return home / "node_modules/.bin"


def seconds_of(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def side_by_side(*timings: Callable[[], float], rounds: int) -> list[float]:
    """Each timing's median. They take turns, so that a change in load touches all alike."""
    samples = [[timing() for timing in timings] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def _install(command: Sequence[str | Path]) -> None:
    try:
        subprocess.run(command, check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise Unavailable(f"a peer could not be installed: {error}") from error
