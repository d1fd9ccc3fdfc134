"""The server's checkers on another machine, with this one's paths in every answer."""

from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from agentkit.drivers.registry import Drivers
from agentkit.drivers.types import Address
from agentkit.process.errors import ToolFailure
from agentkit.process.task import Task
from agentkit.project.checkout import find_checkout
from tests.support.narya import REAL
from tests.support.programs import require
from tests.support.repository import Repository
from tests.support.served import GREEDY, SLOW, is_gone, wait_for

USER = "module M where\nopen import Base\nx : T\nx = ?\n"


@pytest.fixture
def project(tmp_path, far):
    return Repository.create(tmp_path / "pröject one", {"agentkit.yaml": far.settings()})


@pytest.fixture
def drivers(project):
    with Drivers(find_checkout(project.root)) as drivers:
        yield drivers


@pytest.fixture
def agda(project, drivers):
    require("agda")
    base = "module Base where\ndata T : Set where t : T\n"
    project.write({"lib.agda-lib": "include: .\n", "Base.agda": base, "M.agda": USER})
    return drivers.get(project.root, "agda")


def running_in(folder, name):
    found = psutil.process_iter(["name", "cwd"])
    return [each for each in found if (each.info["name"], each.info["cwd"]) == (name, str(folder))]


def test_agda_checks_answers_and_tries_terms_there(project, agda, copy_of):
    file = project.root / "M.agda"
    check = agda.check(file, Task())
    assert (check.exit_code, check.setup.host) == (42, "far")
    assert check.diagnostics[0].file == str(file) and len(check.holes) == 1
    assert project.run("sh", "-c", check.equivalent, expect=42)
    assert list(copy_of(project).rglob("Base.agdai")) and not list(project.root.rglob("*.agdai"))

    with agda.session(file, Task()) as session:
        assert session.resolve("t")[0].definition.file == str(project.root / "Base.agda")
    project.replace("Base.agda", "t : T", "t₁ u : T")
    with agda.session(file, Task()) as session:
        attempts = session.try_terms(session.state.holes[0], ["t", "t₁"])
        assert ([each.fits for each in attempts], session.state.spawned) == (["no", "yes"], False)
    assert agda.try_term(file, Address(), "u", Task()).status == "ok"


def test_a_check_that_is_cut_off_is_no_verdict_and_leaves_no_agda(project, agda, far, copy_of):
    project.write({"Runaway.agda": SLOW})
    task = Task()
    with ThreadPoolExecutor() as pool:
        checking = pool.submit(agda.check, project.root / "Runaway.agda", task)
        wait_for(lambda: task.activity.startswith(("Checking", "Loading")))
        (process,) = running_in(copy_of(project), "agda")
        far.line.cut()
        check = checking.result()
    assert check.exit_code < 0 and not check.diagnostics
    assert "nothing was judged" in check.failure.message
    wait_for(lambda: is_gone(process))


def test_a_kept_agda_that_was_cut_off_is_started_again(project, agda, far):
    with pytest.raises(ToolFailure), agda.session(project.root / "M.agda", Task()) as session:
        far.line.cut()
        session.type_of("t")
    with agda.session(project.root / "M.agda", Task()) as session:
        assert (session.type_of("t"), session.state.spawned) == ("T", True)


def test_memory_is_limited_there(project, agda, far):
    limited = far.settings() + "server:\n  max_memory_mb: 200\n"
    project.write({"Runaway.agda": GREEDY, "agentkit.yaml": limited})
    check = agda.check(project.root / "Runaway.agda", Task())
    assert "memory limit of 200 MB" in check.failure.output_tail and not check.diagnostics


def test_narya_sees_a_change_two_imports_away_and_keeps_a_session(
    real_narya, project, drivers, far, copy_of
):
    (far.programs / "narya").symlink_to(REAL)
    top = 'import "b"\ndef f (a₁ : B) : B ≔ ?\n'
    project.write({"a.ny": "def A : Type ≔ sig ()\n", "b.ny": 'export "a"\ndef B : Type ≔ A\n'})
    project.write({"c.ny": 'import "b"\ndef c : B ≔ ()\n', "top.ny": top})
    narya, checked = drivers.get(project.root, "narya"), project.root / "c.ny"
    assert narya.check(checked, Task()).passed and (copy_of(project) / "b.nyo").exists()
    before = (copy_of(project) / "c.ny").stat().st_mtime_ns
    project.write({"a.ny": "def A : Type ≔ data []\n"})
    check = narya.check(checked, Task())
    assert (check.exit_code, check.diagnostics[0].file) == (1, str(checked))
    assert (copy_of(project) / "c.ny").stat().st_mtime_ns > before

    with narya.session(project.root / "top.ny", Task()) as session:
        attempts = session.try_terms(session.state.holes[0], ["a₁", "Type"])
        assert [each.fits for each in attempts] == ["yes", "no"]
    project.write({"new.ny": "axiom n : Type\n", "top.ny": f'{top}import "new"\n'})
    with narya.session(project.root / "top.ny", Task()) as session:
        assert (session.state.error, session.state.spawned) == (None, False)
