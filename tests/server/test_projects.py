"""Which worktree, library and Agda a file resolves to."""

import shutil

import pytest

from tests.support.repository import Repository
from tests.support.served import ADDITION, GREEDY, ORDER

VALUE = "module Value where\nopen import Agda.Builtin.Nat public\nn = {}\n"
CLIENT = "module Client where\nopen import Value\nopen import Peano.Equality\np : n ≡ 2\np = {}\n"


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def pinned(library, tmp_path, each_agda):
    """A wrapper that fixes Agda to the main worktree's registry, as agda-algebras' shell does."""
    registry = tmp_path / "libraries"
    registry.write_text(f"{library.root}/peano.agda-lib\n")
    options = f"--no-default-libraries --library-file '{registry}' --library peano -i ."
    wrapper = script(tmp_path / "pinned", f'exec agda {options} "$@"')
    library.write(
        {
            "agentkit.yaml": f"server:\n  agda: {wrapper}\n",
            "src/Value.agda": VALUE.format(1),
            "client/client.agda-lib": "name: client\ninclude: .\ndepend: peano\n",
            "client/Client.agda": CLIENT.format("refl"),
        }
    )
    library.commit("Add a library that depends on the first")
    return library


def test_a_new_worktree_is_checked_against_its_own_modules(pinned, direct):
    tools = direct(pinned.root)
    assert tools("check_file", filePath="client/Client.agda")["success"] is False
    nested = Repository(pinned.root / ".claude/worktrees/a b")
    pinned.git("worktree", "add", "--quiet", "--detach", nested.root)
    nested.write({"src/Value.agda": VALUE.format(2)})
    path = nested.root / "client/Client.agda"

    answer = tools("check_file", filePath=path)
    assert answer["success"] is True
    assert answer["project"] == {
        "root": str(path.parent),
        "rootSource": "nearest-agda-lib",
        "worktree": str(nested.root),
        "replacedLibraries": [str(pinned.root / "peano.agda-lib")],
    }
    pinned.run("sh", "-c", answer["verdict"]["equivalentTo"], expect=0)
    assert tools("normalize", filePath=path, expr="n")["normalForm"] == "2"
    main = tools("normalize", filePath="client/Client.agda", expr="n")
    assert (main["normalForm"], main["notLoadedFrom"]) == ("1", 5)

    nested.write({"client/Client.agda": CLIENT.format("?")})
    assert tools("fill_hole", filePath=path, candidate="refl")["status"] == "ok"
    nested.write({"src/Value.agda": VALUE.format("?")})
    own = tools("fill_hole", filePath=nested.root / "src/Value.agda", candidate="2")
    assert own["status"] == "ok"


def test_another_worktree_on_the_include_path_is_refused(library, direct, tmp_path):
    wrapper = script(tmp_path / "wrapper", f'exec agda -i "{library.root}/extra" "$@"')
    library.write({"agentkit.yaml": f"server:\n  agda: {wrapper}\n"})
    library.write({"extra/Value.agda": VALUE.format(2), "src/Client.agda": CLIENT.format("refl")})
    library.commit("Add an include")
    tools, other = direct(library.root), library.add_worktree("other")
    assert tools("check_file", filePath="src/Client.agda")["success"]
    path = other.root / "src/Client.agda"
    for tool, arguments in [("check_file", {}), ("type_of", {"expr": "n"})] * 2:
        mismatch = tools(tool, True, filePath=path, **arguments)["rootMismatch"]
        assert mismatch["fileRoot"] == str(other.root)
        assert mismatch["registeredRoot"] == str(library.root)


def test_an_include_path_that_bypasses_the_mirror_is_not_blamed_on_the_file(library, direct):
    library.write({"peano.agda-lib": f"include: {library.root}/src\n"})
    tools = direct(library.root)
    assert tools("check_file", filePath=ORDER)["success"]
    assert "absolute include" in tools("type_of", True, filePath=ORDER, expr="zero")["error"]
    library.write({"peano.agda-lib": "include: src\n"})
    assert tools("type_of", filePath=ORDER, expr="zero")["type"] == "ℕ"


LAUNCHER = """echo entered >>"$HOME/entries"
printf 'Welcome\\n{"kind": "DisplayInfo"}\\nJSON'; echo chatter >&2
export PATH="$PWD/tools:$PATH"
"""


@pytest.fixture
def launched(library):
    """The project's Agda has a name that only the launcher's PATH knows."""
    (library.root / "tools").mkdir()
    script(library.root / "tools/project-agda", 'exec agda "$@"')
    settings = "gate:\n  launcher: ./enter\nserver:\n  agda: project-agda\n"
    library.write({"agentkit.yaml": settings, "flake.lock": "1"})
    return library


def test_the_launcher_is_entered_once_per_worktree_and_toolchain(launched, direct, home):
    script(launched.root / "enter", LAUNCHER + 'exec "$@"')
    launched.commit("Add a launcher")
    tools, other = direct(launched.root), launched.add_worktree("other")
    for root in (launched.root, other.root, launched.root):
        answer = tools("check_file", filePath=root / ORDER)
        assert answer["success"] and answer["diagnostics"] == []
        assert answer["checker"]["path"] == str(root / "tools/project-agda")
        assert tools("type_of", filePath=root / ORDER, expr="zero")["type"] == "ℕ"
    assert (home / "entries").read_text().count("entered") == 2
    launched.write({"flake.lock": "2"})
    assert tools("type_of", filePath=ORDER, expr="zero")["lane"]["spawned"] is True
    assert (home / "entries").read_text().count("entered") == 3
    launched.run("sh", "-c", answer["verdict"]["equivalentTo"], expect=0)


def test_a_launcher_whose_shell_runs_elsewhere_starts_each_agda(launched, direct):
    # As with a container, the shell is no descendant of the launcher: its parent has left it.
    detached = 'exec 3<&0; ("$@" <&3; echo $? >"$HOME/code.$$") &'
    script(launched.root / "enter", f'{LAUNCHER}( {detached} ) | cat\nexit $(cat "$HOME/code.$$")')
    tools = direct(launched.root)
    answer = tools("check_file", filePath=ORDER, verbose=True)
    assert answer["success"] and answer["peakMemoryBytes"] is None
    assert "./enter sh -c" in answer["command"]["args"][-1]
    assert tools("type_of", filePath=ORDER, expr="zero")["type"] == "ℕ"


@pytest.mark.parametrize(
    ("launcher", "cause"),
    [("echo no flake here; exit 69", "exited 69"), ('exec "$@"', "no `project-agda` inside")],
)
def test_a_broken_launcher_is_a_failure_with_its_cause(launched, direct, launcher, cause):
    script(launched.root / "enter", launcher)
    tools = direct(launched.root)
    failure = tools("check_file", True, filePath=ORDER)
    assert failure["event"] == "spawn-failure" and cause in failure["error"]
    assert "exited" not in cause or "`gate.launcher`" in failure["remedy"]
    script(launched.root / "enter", LAUNCHER + 'exec "$@"')
    assert tools("check_file", filePath=ORDER)["success"]


def test_memory_is_watched_where_agda_refuses_a_heap_cap(library, direct):
    # Agda runs as a child of the wrapper, as it does in the Python wheel.
    script(library.root / "strict", 'case "$*" in *+RTS*) exit 1 ;; esac; agda "$@"; exit')
    library.write({"agentkit.yaml": "server:\n  agda: ./strict\n", "src/Runaway.agda": GREEDY})
    answer = direct(library.root)("check_file", filePath="src/Runaway.agda", maxHeapMb=200)
    assert (answer["limit"], answer["verdict"]["exitCode"]) == ("memory", -9)
    assert "200 MB" in answer["message"] and answer["peakMemoryBytes"] > 200 << 20


def test_a_folder_without_git_or_a_library_file_is_served_in_locale_c(library, direct, monkeypatch):
    shutil.rmtree(library.root / ".git")
    (library.root / "peano.agda-lib").unlink()
    library.replace(ADDITION, "+-suc zero    n = refl", "+-suc zero    n = ?")
    monkeypatch.setenv("LC_ALL", "C")
    tools = direct(library.root)
    refused = tools("fill_hole", filePath=ADDITION, candidate="zero")
    assert "≡" in refused["message"]
    assert refused["project"]["root"] == str(library.root / "src")
    assert tools("fill_hole", filePath=ADDITION, candidate="refl", apply=True)["status"] == "ok"
    assert tools("check_file", filePath=ADDITION)["success"]


def test_bad_settings_are_refused_until_mended(library, direct):
    library.write({"agentkit.yaml": "server:\n  timeot: 3\n"})
    tools = direct(library.root)
    refusal = tools("check_file", True, filePath=ORDER)
    assert "agentkit.yaml:2" in refusal["error"] and "timeout" in refusal["remedy"]
    library.write({"agentkit.yaml": "server:\n  timeout: 60\n"})
    assert tools("check_file", filePath=ORDER)["success"]


def test_a_removed_worktree_s_mirror_goes_too(library, direct):
    tools, other = direct(library.root), library.add_worktree("other")
    tools("type_of", filePath=other.root / ORDER, expr="zero")
    library.git("worktree", "remove", other.root)
    tools("type_of", filePath=ORDER, expr="zero")
    (kept,) = (library.root / ".git/agentkit/server/mirrors").iterdir()
    assert (kept / "origin").resolve() == library.root


def test_a_linked_folder_that_becomes_a_real_one_is_not_written_through(library, direct):
    library.write(
        {"shared/Two.agda": "module Shared.Two where\n", "src/Value.agda": VALUE.format(1)}
    )
    (link := library.root / "src/Shared").symlink_to("../shared")
    tools = direct(library.root)
    assert tools("normalize", filePath="src/Value.agda", expr="n")["normalForm"] == "1"
    link.unlink()
    (library.root / "shared").rename(link)
    assert tools("type_of", filePath=link / "Two.agda", expr="Set")["type"] == "Set₁"
    assert library.read(link / "Two.agda") == "module Shared.Two where\n"


def test_a_wrapper_s_missing_registry_is_pointed_out_until_it_is_made(library, direct):
    wrapper = f'#!/bin/sh\nexec agda --library-file="{library.root}/registry" "$@"\n'
    library.write({"wrapper": wrapper, "agentkit.yaml": "server:\n  agda: ./wrapper\n"})
    (library.root / "wrapper").chmod(0o755)
    library.write({"src/M.agda": "module M where\n"})
    tools = direct(library.root)
    assert tools("check_file", filePath="src/M.agda")["project"]["librariesFileMissing"]
    library.write({"registry": ""})
    answer = tools("check_file", filePath="src/M.agda", verbose=True)
    assert answer["success"] and "librariesFileMissing" not in answer["project"]
    assert answer["project"]["selectedLibraries"] == [] and "42" in answer["verdict"]["meaning"]
