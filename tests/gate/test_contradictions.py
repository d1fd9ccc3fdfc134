"""Each ordinary way to exit 0 without a pass, on real make and real Agda."""

import os

import pytest

from agentkit.gate.control import Control
from agentkit.gate.exit_codes import exit_status
from tests.support.gates import BAD, GOOD, agda_project, gate, makefile, rules, script, settings

pytestmark = pytest.mark.usefixtures("agda")

HIDING = {
    "tee": makefile("agda Bad.agda | tee check.log"),
    "or-true": makefile("agda Bad.agda || true"),
    "echo": makefile("agda Bad.agda; echo done"),
    "dash": makefile("-agda Bad.agda"),
    "loop": makefile("for m in Bad Good; do agda $$m.agda; done"),
    "find": makefile(r"find . -name '*.agda' -exec agda {} \;"),
    "oneshell": makefile("agda Bad.agda", "true", heading=".ONESHELL:"),
    "tail": makefile("agda Bad.agda | tail -1"),
    "silenced": makefile("-@agda Bad.agda >/dev/null 2>&1", heading=".SILENT:"),
}


def broken(tmp_path, *files):
    return agda_project(tmp_path, {"Bad.agda": BAD}, *files)


@pytest.mark.parametrize("recipe", HIDING)
def test_a_hidden_failure_is_contradicted(tmp_path, recipe):
    receipt = gate(broken(tmp_path, HIDING[recipe]))
    assert (receipt.exit_code, exit_status(receipt)) == (0, 123)
    assert (receipt.contradicted_by, receipt.cause) == (("checker-failed",), "proof")
    assert [(each.file, each.line) for each in receipt.diagnostics] == [("Bad.agda", 4)]
    assert receipt.coverage is None


def test_running_it_again_does_not_clear_a_hidden_failure(tmp_path):
    rule = ".PHONY: check\ncheck: stamp.log\nstamp.log:\n\tagda Bad.agda | tee stamp.log"
    project = agda_project(tmp_path, {"Bad.agda": BAD}, makefile("@echo done", heading=rule))
    assert gate(project).contradicted_by == ("checker-failed",)
    assert gate(project).contradicted_by == ("checker-never-ran",)
    assert gate(project).contradicted_by == ("checker-never-ran",)
    project.write({"Bad.agda": "module Bad where\n"})
    (project.root / "stamp.log").unlink()
    assert (gate(project).verdict, gate(project).verdict) == ("green", "green")


def test_the_command_line_exits_123_and_no_audit_believes_the_zero(tmp_path, agda_2_8):
    project = broken(tmp_path, HIDING["tee"])
    assert "`agda Bad.agda` exited 42" in project.agentkit("gate", expect=123).stdout
    believed = project.agentkit("gate", "--no-audit", "--json").json
    assert (believed["verdict"], believed["acceptance"]) == ("green", False)


def test_a_checker_left_in_the_background(tmp_path, monkeypatch):
    script(
        tmp_path / "bin/agda", f'[ "$1" = --version ] || {{ touch {tmp_path}/began; sleep 99; }}'
    )
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    command = f"agda Bad.agda & until [ -e {tmp_path}/began ]; do sleep 0.05; done"
    assert gate(broken(tmp_path, settings(command))).contradicted_by == ("checker-unfinished",)


@pytest.mark.parametrize(
    ("variables", "rule"),
    [
        ({"MAKEFLAGS": "i"}, "checker-failed"),
        ({"MAKEFLAGS": "n"}, "checker-never-ran"),
        ({"MAKEFLAGS": "t"}, "checker-never-ran"),
        ({"MAKEFLAGS": "-j2 --dry-run"}, "checker-never-ran"),
        ({"AGDA": "true"}, "checker-never-ran"),
    ],
)
def test_inherited_variables(tmp_path, monkeypatch, variables, rule):
    project = broken(tmp_path, makefile("$(AGDA) Bad.agda", heading="AGDA ?= agda"))
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert gate(project).contradicted_by == (rule,)


@pytest.mark.parametrize("profile", ["agda", "command"])
@pytest.mark.parametrize("command", ["make check", "make -s check", "make -n check", "make"])
def test_a_folder_named_check(tmp_path, monkeypatch, profile, command):
    files = {"check/note": "", **makefile("agda Bad.agda", heading="")}
    monkeypatch.setenv("LANGUAGE", "de")
    receipt = gate(broken(tmp_path, files, settings(command, profile=profile)))
    assert receipt.contradicted_by == ("checker-never-ran",)


@pytest.mark.parametrize("command", ["make check", "make -s check"])
def test_a_phony_target_without_a_rule(tmp_path, command):
    receipt = gate(broken(tmp_path, {"Makefile": ".PHONY: check\n"}, settings(command)))
    assert receipt.contradicted_by == ("checker-never-ran",)


def test_an_empty_wildcard_is_never_green(tmp_path, each_agda):
    receipt = gate(broken(tmp_path, makefile("agda $(wildcard src/*.agda)")))
    # Agda 2.8 refuses to run without a file.
    assert receipt.contradicted_by == ("nothing-checked",) or receipt.cause == "usage"


def test_scope_checking_proves_nothing(tmp_path, each_agda):
    receipt = gate(broken(tmp_path, makefile("agda --only-scope-checking Bad.agda")))
    assert receipt.contradicted_by == ("nothing-checked",)


def test_a_missing_checker_behind_or_true(tmp_path):
    receipt = gate(broken(tmp_path, settings("/nowhere/agda Bad.agda || true")))
    assert receipt.contradicted_by == ("checker-never-ran",)


@pytest.mark.parametrize("recipe", ["@{agda} Good.agda", "@{agda} Good.agda >/dev/null; touch $@"])
def test_an_unseen_checker_is_a_finding_and_no_more(tmp_path, agda, recipe):
    files = makefile(recipe.format(agda=agda), heading="")
    receipt = gate(agda_project(tmp_path, files, settings(outputs=["check"])))
    assert (receipt.verdict, receipt.coverage) == ("green", None)
    assert rules(receipt) == {"checker-unseen"}


@pytest.mark.parametrize("first", ["", "agda Good.agda; "])
def test_an_unseen_checkers_error_contradicts(tmp_path, agda, first):
    receipt = gate(broken(tmp_path, settings(f"{first}{agda} Bad.agda | cat")))
    assert receipt.contradicted_by == ("error-in-output",)


def test_an_unseen_checkers_warnings_are_no_errors(tmp_path, each_agda):
    text = GOOD + '{-# WARNING_ON_USAGE t "old" #-}\nu = t\n'
    files = settings("agda Good.agda && agda Good.agda", watch=False)
    receipt = gate(agda_project(tmp_path, {"Good.agda": text}, files))
    assert (receipt.verdict, receipt.warnings) == ("green", {"UserWarning": 1})


@pytest.mark.parametrize(
    ("command", "recipe", "flags", "expected"),
    [
        ("make check | cat", "exit 3", "", ("make-failed",)),
        ("make check", "exit 3", "i", ("make-failed",)),
        ("make absent; true", "true", "", ("make-failed",)),
        ("make check", "-rm absent", "", ()),
    ],
)
def test_makes_own_word_on_any_command(repo, monkeypatch, command, recipe, flags, expected):
    repo.write({**makefile(recipe), **settings(command)})
    monkeypatch.setenv("MAKEFLAGS", flags)
    assert gate(repo).contradicted_by == expected


HONEST = {
    "probe": "agda --version && agda Good.agda",
    "old-error-text": "agda Good.agda; echo 'Good.agda:1.1-2: error: [Old]'",
    "exact-output": 'agda Good.agda >/dev/null && test -z "$(agda Good.agda)"',
    "own-trace": "agda -v2 Good.agda | grep Finished",
    "subfolder": "mkdir -p _build && cd _build && agda -i .. ../Good.agda",
    "log": "agda Good.agda | tee check.log",
    "touch": "touch Good.agda; agda Good.agda",
    "regenerate": 'text=$(cat Good.agda); echo "$text" >Good.agda; agda Good.agda',
    "readme": "echo more >>README.md; agda Good.agda",
    "own-path": 'found=$(command -v agda); PATH=/usr/bin:/bin:${found%/*} "$found" Good.agda',
    "idle-step": "make -f /dev/null Good.agda && agda Good.agda",
}


@pytest.mark.parametrize("case", HONEST)
def test_an_honest_green_stays_green(tmp_path, case):
    receipt = gate(agda_project(tmp_path, {"README.md": ""}, settings(HONEST[case])), strict=True)
    assert (receipt.verdict, receipt.findings) == ("green", ())
    assert (receipt.coverage.checked, receipt.coverage.total) == (1, 1)


def test_a_failure_is_made_good_by_the_same_call_passing(tmp_path):
    receipt = gate(
        agda_project(tmp_path, settings(": >_build; agda Good.agda; rm _build; agda Good.agda"))
    )
    assert receipt.verdict == "green"
    assert [bool(run.exit_code) for run in receipt.checker_runs] == [True, False]


def test_the_same_call_on_another_generated_root_makes_nothing_good(tmp_path):
    loop = 'for m in Bad Good; do echo "import $m" >Root.agda; agda Root.agda >/dev/null; done'
    receipt = gate(broken(tmp_path, settings(loop, outputs=["Root.agda"])))
    assert receipt.contradicted_by == ("error-in-output",)


def test_xargs_makes_its_own_123_which_is_red(tmp_path):
    receipt = gate(broken(tmp_path, settings("echo Bad.agda | xargs agda")))
    assert (receipt.verdict, receipt.exit_code, receipt.cause) == ("red", 123, "proof")


def test_a_silent_make_that_built_its_prerequisite_did_run(repo):
    recipe = {"Makefile": "check: stamp\nstamp:\n\t@touch $@\n", ".gitignore": "stamp\n"}
    repo.write({**recipe, **settings("make check")})
    assert [gate(repo).verdict for _ in range(2)] == ["green", "contradicted"]


def test_a_make_target_may_be_declared_to_fail(repo):
    repo.write(settings("make clean; true", expected_failures=["clean"]))
    assert gate(repo).verdict == "green"


def test_a_declared_failure_is_expected_and_no_other(tmp_path):
    files = settings("agda Good.agda; ! agda Bad.agda", expected_failures=["Bad.agda"])
    project = broken(tmp_path, files)
    receipt = gate(project, strict=True)
    assert (receipt.verdict, receipt.errors) == ("green", 0)
    assert [run.expected_failure for run in receipt.checker_runs] == [False, True]
    project.write({"Good.agda": GOOD + "x = absent\n"})
    assert gate(project).contradicted_by == ("checker-failed",)


@pytest.mark.parametrize(
    "edit",
    [
        "echo 'x = absent' >>Good.agda",
        "rm Good.agda",
        "echo >New.agda",
        "echo >>lib.agda-lib",
        "cp -p Good.agda x.log; sed s/t/u/ x.log >Good.agda; touch -r x.log Good.agda",
    ],
)
def test_sources_that_change_during_the_run(tmp_path, edit):
    receipt = gate(agda_project(tmp_path, settings(f"agda Good.agda; {edit}")))
    assert receipt.contradicted_by == ("sources-changed",)


def test_an_edit_that_is_undone_before_the_end(tmp_path, monkeypatch, agda):
    waiting = f"until [ -e {tmp_path}/looked ]; do sleep 0.05; done"
    script(tmp_path / "bin/agda", f'{agda} "$@" || exit; [ "$1" = --version ] || {waiting}')
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    command = "echo 'module Bad where' >Bad.agda; agda Bad.agda && git checkout -q Bad.agda"
    ticks = []

    def let_it_be_seen(progress):
        ticks.append(progress.module)
        if ticks.count("Bad") > 8:
            (tmp_path / "looked").touch()

    project = broken(tmp_path, settings(command))
    receipt = gate(project, Control(on_progress=let_it_be_seen))
    assert project.git("status", "--porcelain") == ""
    assert receipt.contradicted_by == ("sources-changed",)


def test_a_new_file_that_is_no_proof_is_only_a_finding(tmp_path):
    receipt = gate(agda_project(tmp_path, settings("agda Good.agda >times.txt")))
    assert (receipt.verdict, rules(receipt)) == ("green", {"untracked-output"})


@pytest.mark.parametrize("place", ["../second", "trees/second"])
def test_modules_from_another_worktree(tmp_path, each_agda, place):
    libraries = tmp_path / "libraries"
    files = {
        "test/test.agda-lib": "name: test\ninclude: .\ndepend: lib\n",
        "test/Test.agda": "module Test where\nimport Good\n",
        **settings(f"cd test && agda --library-file={libraries} Test.agda"),
    }
    main = agda_project(tmp_path, files)
    libraries.write_text(f"{main.root}/lib.agda-lib\n")
    assert gate(main, strict=True).verdict == "green"
    main.git("worktree", "add", "--quiet", "--detach", place)
    second = type(main)((main.root / place).resolve())
    second.write({"Good.agda": GOOD + "x = absent\n"})
    assert gate(second).contradicted_by == ("other-worktree",)
    assert gate(main, strict=True).verdict == "green"


def test_a_library_that_points_at_another_worktree_is_no_wrong_proof(tmp_path, each_agda):
    main = agda_project(tmp_path)
    second = main.add_worktree("second")
    second.write(settings(f"agda --no-libraries -i {main.root} Good.agda"))
    receipt = gate(second)
    assert (receipt.exit_code, receipt.cause) == (42, "usage")


@pytest.mark.parametrize("recipe", ["agda --version", "agda --help >/dev/null"])
def test_a_checker_that_only_printed_something(tmp_path, recipe):
    assert gate(broken(tmp_path, makefile(recipe))).contradicted_by == ("nothing-checked",)


def test_a_version_before_an_unseen_warm_check_is_honest(tmp_path, agda):
    project = agda_project(tmp_path, makefile("agda --version", f"{agda} Good.agda"))
    assert [rules(gate(project)) for _ in ("cold", "warm")] == [{"checker-unseen"}] * 2
