"""Random kills, a full disk and two at once, for the index, edits, benchmarks and the store."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.stress.jobs import JOBS, MODULE
from tests.support.faults import on_a_small_disk
from tests.support.killer import KILLS_EACH, Killer, assert_none_left

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif("STRESS_KILLS" not in os.environ, reason="`make stress` runs these"),
]


@pytest.fixture(params=JOBS, ids=lambda job: job.__name__.lower())
def job(request):
    return request.param()


@pytest.fixture
def repo(agda_2_8, library, tmp_path):
    library.git("init", "--quiet", "--bare", tmp_path / "origin.git")
    library.git("remote", "add", "origin", tmp_path / "origin.git")
    return library


def assert_safe(job, repo):
    job.is_safe(repo)
    assert repo.git("status", "--porcelain") in ("", f"?? {MODULE}")


def assert_it_recovers(job, repo):
    repo.run(*job.start(repo, "last"), expect=0)
    job.is_done(repo)


def test_kills(job, repo):
    killer = Killer(repo, program=(), kills=max(1, KILLS_EACH // 4))
    for _ in killer.kills(lambda number: job.start(repo, number)):
        assert_safe(job, repo)
    assert_it_recovers(job, repo)


@pytest.mark.parametrize("room", [0, 16 * 1024, 256 * 1024])
def test_a_full_disk(job, repo, room, monkeypatch):
    mark = os.urandom(8).hex()
    with on_a_small_disk(repo) as copy:
        monkeypatch.setenv("XDG_CACHE_HOME", str(copy.inside.with_name("cache")))
        command = job.start(copy, 0)
        copy.fill(room)
        result = copy.run(*command, env={"STRESS_MARK": mark})
        copy.free()
        assert "a bug in agentkit" not in result.output and "Traceback" not in result.output
        assert_none_left(mark)
        assert_safe(job, copy)
        assert_it_recovers(job, copy)


def test_two_at_once(job, repo):
    command, mark = job.start(repo, 0), os.urandom(8).hex()
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda _: repo.run(*command, env={"STRESS_MARK": mark}), range(2)))
    assert 0 in [each.returncode for each in results]
    assert not any("a bug in agentkit" in each.output for each in results)
    assert_none_left(mark)
    assert_safe(job, repo)
    job.is_done(repo)
