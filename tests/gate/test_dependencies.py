"""Whatever a run loaded is in the commit, or among the things that reuse compares."""

import os
import shutil
import time
from itertools import product

import pytest

from tests.support.gates import (
    GOOD,
    agda_project,
    gate,
    is_cached,
    is_verified,
    makefile,
    outcome,
    refusal,
    rules,
    script,
    settings,
)
from tests.support.programs import require, require_new_git
from tests.support.repository import Repository

DEP = {"dep.agda-lib": "name: dep\ninclude: .\n", "Dep.agda": "module Dep where\nA = Set\n"}
USER = {"Good.agda": GOOD + "open import Dep\nB = A\n"}
BROKEN = {"Dep.agda": "module Dep where\n"}
ROUTES = ["option", "list", "wrapper", "launcher", "link", "include", "linked-include"]


def reached_by(route, tmp_path, monkeypatch):
    """A project whose library file does not name its dependency's library."""
    outside = Repository(tmp_path / "dep")
    outside.write(DEP)
    listing = f"{outside.root}/dep.agda-lib\n"
    Repository(tmp_path).write({"config/libraries": listing})
    recipe, files, launcher = "agda -i . -l dep Good.agda", {}, None
    if route == "option":
        monkeypatch.setenv("AGDA_DIR", f"{tmp_path}/config")
    elif route == "list":
        recipe += f" --library-file={tmp_path}/config/libraries"
    elif route == "wrapper":
        hidden = f'AGDA_DIR={tmp_path}/config exec {shutil.which("agda")} -i . -l dep "$@"'
        monkeypatch.setenv("PATH", str(script(tmp_path / "bin/agda", hidden).parent), prepend=":")
        recipe = "agda Good.agda"
    elif route == "launcher":
        launcher = str(script(tmp_path / "enter", f'AGDA_DIR={tmp_path}/config exec "$@"'))
    else:
        recipe = "agda Good.agda"
        include = {"link": "vendor", "include": "../dep", "linked-include": "../current"}[route]
        files = {"lib.agda-lib": f"name: lib\ninclude: . {include}\n"}
        (tmp_path / "current").symlink_to("dep")
        (tmp_path / "lib").mkdir()
        if route == "link":
            (tmp_path / "lib/vendor").symlink_to("../dep")
    configured = settings("make check", profile="agda", launcher=launcher)
    return agda_project(tmp_path, USER, files, makefile(recipe), configured), outside


@pytest.mark.parametrize(
    ("each_agda", "route"),
    [*product(["system-agda"], ROUTES), *product(["agda-2.8"], ["wrapper", "link"])],
    indirect=["each_agda"],
)
def test_a_dependency_that_breaks_ends_reuse(tmp_path, monkeypatch, each_agda, route):
    project, outside = reached_by(route, tmp_path, monkeypatch)
    gate(project)
    warm = gate(project)
    assert (warm.verdict, str(outside.root) in warm.dependencies) == ("green", True)
    assert is_cached(project)
    outside.write(DEP)
    assert refusal(project) is None, "the same text, written again"
    outside.write(BROKEN)
    assert f"Dep.agda is not as {warm.id} found it" in refusal(project)
    assert gate(project, staged=True).verdict == "red"


@pytest.mark.parametrize("route", ["list", "wrapper", "launcher", "linked-include"])
def test_a_route_that_leads_elsewhere_ends_reuse(tmp_path, monkeypatch, agda, route):
    project, _ = reached_by(route, tmp_path, monkeypatch)
    assert gate(project).verdict == "green"
    Repository(tmp_path / "next").write(DEP | BROKEN)
    if route == "linked-include":
        (tmp_path / "current").unlink()
        (tmp_path / "current").symlink_to("next")
    else:
        Repository(tmp_path).write({"config/libraries": f"{tmp_path}/next/dep.agda-lib\n"})
    assert refusal(project)


def test_a_dependency_that_breaks_during_the_run(tmp_path, agda):
    Repository(tmp_path / "dep").write(DEP)
    command = "agda -i ../dep Good.agda && sleep 0.05 && echo x >>../dep/Dep.agda"
    project = agda_project(tmp_path, USER, settings(command))
    assert gate(project).verdict == "green"
    assert "Dep.agda" in refusal(project)


def test_a_second_module_of_the_same_name_ends_reuse(tmp_path, agda):
    module = "module A.B.Dep where\n"
    Repository(tmp_path).write({"one/A/B/Dep.agda": module, "two/A/B/Other.agda": ""})
    command = settings("agda -i ../one -i ../two Good.agda")
    project = agda_project(tmp_path, {"Good.agda": GOOD + "import A.B.Dep\n"}, command)
    gate(project)
    assert refusal(project) is None
    Repository(tmp_path).write({"two/A/B/Dep.agda": module})
    assert "two/A/B is not as" in refusal(project)


@pytest.mark.parametrize(
    ("command", "recipe"),
    [
        ("sh ../shared.sh", {}),
        ("make check", makefile("@sh ../shared.sh")),
        ("make check", makefile("$(STEP)", heading="include ../shared.sh")),
        ("make check", makefile("true", heading="-include ../absent")),
    ],
)
def test_a_part_of_the_recipe_that_lies_outside(repo, command, recipe):
    repo.write({"../shared.sh": "STEP=true\n"} | recipe | settings(command, profile="command"))
    repo.commit("Configure")
    gate(repo)
    assert refusal(repo) is None
    repo.write(dict.fromkeys(["../shared.sh", "../absent"], "false\n"))
    assert refusal(repo).startswith("../")


def test_a_checker_out_of_sight_is_reused_only_if_the_project_says_so(tmp_path, agda):
    project = agda_project(tmp_path, settings(f"{agda} Good.agda"))
    gate(project)
    assert "the checker was not seen" in refusal(project)
    project.write(settings(f"{agda} Good.agda", watch=False))
    project.commit("Do not watch")
    gate(project)
    assert refusal(project) is None


def test_an_ignored_file_that_the_recipe_reads(repo):
    repo.write({".gitignore": "local.mk\nother\n", "local.mk": "STEP = true\n", "other": ""})
    repo.write(makefile("$(STEP)", heading="include local.mk") | settings(profile="command"))
    repo.commit("Configure")
    gate(repo)
    repo.write({"other": "edited"})
    assert refusal(repo) is None
    repo.write({"local.mk": "STEP = false\n"})
    assert refusal(repo).startswith("local.mk is not as")


def test_the_cache_outlasts_other_runs_and_is_renewed_by_a_reuse(repo):
    repo.write(settings("true", profile="command"))
    repo.commit("Configure")
    gate(repo)
    repo.write({".git/agentkit/runs/calls-20260101-000000-abcdef.json": "{}"})
    assert is_cached(repo)
    gate(repo, command=["true"])
    assert not is_cached(repo)
    assert outcome(repo, staged=True).reused
    assert is_cached(repo)


def with_submodule(tmp_path, files):
    inner = Repository.create(tmp_path / "inner", {".gitignore": "*.agdai\n", **files})
    library = {"lib.agda-lib": "name: lib\ninclude: . sub\n"}
    project = agda_project(tmp_path, library, settings("agda Good.agda", profile="agda"))
    project.git("-c", "protocol.file.allow=always", "submodule", "add", inner.root, "sub")
    project.write(USER)
    return project, Repository(project.root / "sub")


def test_a_file_that_a_submodule_ignores(tmp_path, agda):
    project, inner = with_submodule(tmp_path, {".gitignore": "*.agdai\nDep.agda\n"})
    inner.write({"Dep.agda": DEP["Dep.agda"]})
    project.commit("Import")
    assert [(each.rule, each.file) for each in gate(project).findings] == [
        ("outside-tree", "sub/Dep.agda")
    ]
    assert refusal(project) and not is_verified(project)
    assert gate(project, staged=True).verdict == "red"


def test_an_ignored_submodule_that_is_ahead_of_its_gitlink(tmp_path, agda, monkeypatch):
    monkeypatch.setenv("PATH", str(require_new_git().parent), prepend=os.pathsep)
    project, inner = with_submodule(tmp_path, BROKEN)
    project.git("config", "--file", ".gitmodules", "submodule.sub.ignore", "all")
    project.commit("Import")
    inner.write({"Dep.agda": DEP["Dep.agda"]})
    inner.commit("Define")
    assert gate(project).verdict == "green"
    assert refusal(project) and not is_verified(project)
    assert gate(project, staged=True).verdict == "red"


LAKEFILE = 'name = "t"\ndefaultTargets = ["T"]\n[[lean_lib]]\nname = "T"\n'
LEAN = {".gitignore": ".lake\n", "T.lean": "import Old\ndef t := old\n"}
OLD = {"Old.lean": "def old := 1\n"}


def test_a_lean_library_that_is_ignored_and_then_removed(tmp_path, lean):
    lakefile = {"lakefile.toml": f'{LAKEFILE}[[lean_lib]]\nname = "Old"\n'}
    ignoring = {".gitignore": ".lake\nOld.lean\n"}
    project = Repository.create(tmp_path / "t", LEAN | OLD | lakefile | ignoring)
    assert "outside-tree" in rules(gate(project))
    project.write({"lakefile.toml": LAKEFILE})
    (project.root / "Old.lean").unlink()
    project.commit("Remove")
    assert gate(project).contradicted_by == ("stale-build",)
    assert refusal(project) and not is_verified(project)


def test_a_lean_package_beside_the_repository(tmp_path, lean):
    outside = Repository(tmp_path / "old")
    outside.write(OLD | {"lakefile.toml": 'name = "old"\n[[lean_lib]]\nname = "Old"\n'})
    lakefile = {"lakefile.toml": f'{LAKEFILE}[[require]]\nname = "old"\npath = "../old"\n'}
    project = Repository.create(tmp_path / "t", LEAN | lakefile)
    gate(project)
    assert gate(project).dependencies == (str(outside.root),)
    assert refusal(project) is None
    outside.write({"Old.lean": ""})
    assert "Old.lean" in refusal(project)


ROCQ = {"A.v": "Definition a := 1.\n", "B.v": "Require Import T.A.\nDefinition b := a.\n"}


@pytest.mark.slow
def test_a_rocq_library_beside_the_repository(tmp_path):
    outside = Repository(tmp_path / "dep")
    outside.write({"A.v": ROCQ["A.v"]})
    outside.run(require("coqc"), "-Q", ".", "T", "A.v", expect=0)
    files = {"_CoqProject": "-Q ../dep T\n-Q . U\nB.v\n", "B.v": ROCQ["B.v"]}
    project = Repository.create(tmp_path / "u", files)
    assert [len(gate(project).checker_runs) for _ in ("cold", "warm")] == [1, 0]
    assert refusal(project) is None
    (outside.root / "A.vo").unlink()
    assert "dep" in refusal(project)


@pytest.mark.slow
@pytest.mark.parametrize("quiet", ["", " 2>/dev/null"])
def test_a_compiled_file_that_is_dated_in_the_future(tmp_path, quiet):
    require("coqc")
    command = f"coq_makefile -f _CoqProject -o CoqMakefile && make -f CoqMakefile{quiet}"
    files = ROCQ | {"_CoqProject": "-Q . T\nA.v\nB.v\n"} | settings(command)
    project = Repository.create(tmp_path / "t", files)
    assert gate(project).verdict == "green"
    for name in ("B.vo", "B.glob"):
        os.utime(project.root / name, (time.time() + 3600,) * 2)
    project.write({"A.v": "Definition renamed := 1.\n"})
    receipt = gate(project)
    assert receipt.exit_code == 0
    assert ("stale-build" if quiet else "clock-skew") in receipt.contradicted_by
