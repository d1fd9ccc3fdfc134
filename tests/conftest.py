import gc
import os
import shutil
import signal
import sysconfig
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.programs import ROOT, require, require_agda
from tests.support.repository import Repository

pytest_plugins = ["tests.support.bench", "tests.support.cpu_budget", "tests.support.narya"]

# Seeded and quick by default. `--hypothesis-profile fuzz` explores for longer.
_COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=60, derandomize=True, **_COMMON)
settings.register_profile("fuzz", max_examples=3000, derandomize=False, **_COMMON)
settings.load_profile("quick")

# Under `nohup` or `&` these are ignored, and the commands under test would inherit that.
# A handler is not inherited.
for _number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
    if signal.getsignal(_number) == signal.SIG_IGN:
        signal.signal(_number, lambda *_: None)

# As in agentkit's own `main`, which commands that run in this process skip.
gc.set_threshold(100_000)

# Without the last setting, every commit starts a second git.
_GIT_CONFIG = "[user]\nname = Test\nemail = test@example.invalid\n[maintenance]\nauto = false\n"

_OUTSIDE_VARIABLES = (
    "AGDA",
    "AGENTKIT_",
    "ANTHROPIC_",
    "CLAUDE",
    "CODEX_",
    "GEMINI_",
    "GIT_",
    "GITHUB_",
    "MAKE",
    "MFLAGS",
    "NARYA_",
    "OPENCODE_",
    "PRE_COMMIT",
    "PYTHONDONTWRITEBYTECODE",
    "XDG_",
)

# A test that uses one of these, even through another fixture, is marked `slow`.
_SLOW_FIXTURES = {"browser", "far", "lean", "mkdocs", "nix", "shared_server"}
_SLOW_FIXTURES |= {"agda", "agda_2_7", "agda_2_8", "each_agda", "every_agda"}
_SLOW_FIXTURES |= {"direct", "library", "make_library"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    """One folder for them all, since `mktemp` lists every folder that it has made so far."""
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def home(homes, monkeypatch):
    """Every test has an empty HOME, and none of the caller's agent, git or make variables."""
    for name in list(os.environ):
        if name.startswith(_OUTSIDE_VARIABLES):
            monkeypatch.delenv(name)
    folder = Path(tempfile.mkdtemp(dir=homes))
    (folder / ".gitconfig").write_text(_GIT_CONFIG)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    return folder


@pytest.fixture
def repo(tmp_path):
    """A repository with one empty commit."""
    return Repository.create(tmp_path / "repo")


@pytest.fixture
def library(tmp_path):
    """The example library, committed, with a working `agda` on PATH."""
    require("agda")
    root = tmp_path / "peano"
    shutil.copytree(ROOT / "examples/peano", root, ignore=shutil.ignore_patterns("_build"))
    return Repository.create(root)


@pytest.fixture
def agda_2_7(home, monkeypatch):
    """Agda 2.7.0 with no library, first on PATH."""
    monkeypatch.setenv("PATH", str(require_agda("2.7").parent), prepend=os.pathsep)


@pytest.fixture
def agda_2_8(home, monkeypatch):
    """Agda 2.8.0 and its standard library, first on PATH."""
    monkeypatch.setenv("PATH", str(require_agda("2.8").parent), prepend=os.pathsep)


@pytest.fixture(params=["system-agda", "agda-2.8"])
def each_agda(request):
    """Runs the test on the machine's own Agda, and again on 2.8.0."""
    if request.param == "agda-2.8":
        request.getfixturevalue("agda_2_8")
    require("agda")


@pytest.fixture(params=["system-agda", "agda_2_7", "agda_2_8"])
def every_agda(request):
    """As `each_agda`, and also on 2.7.0, which is slow to start."""
    if request.param != "system-agda":
        request.getfixturevalue(request.param)
    require("agda")


@pytest.fixture(scope="session")
def mkdocs(tmp_path_factory):
    """MkDocs builds in this process share the compiled theme, which is half the cost of each."""
    from jinja2 import FileSystemBytecodeCache
    from mkdocs.theme import Theme

    compiled, get_env = FileSystemBytecodeCache(tmp_path_factory.mktemp("theme")), Theme.get_env

    def get_cached_env(theme):
        environment = get_env(theme)
        environment.bytecode_cache = compiled
        return environment

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Theme, "get_env", get_cached_env)
        yield
