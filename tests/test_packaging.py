"""The installed package, away from the checkout. Its dependencies are borrowed, not downloaded."""

import os
import sys
import sysconfig
import tarfile
import venv
import zipfile

import pytest

from tests.support.programs import ROOT, require
from tests.support.repository import Repository

pytestmark = pytest.mark.slow

SHIPPED = ("examples", "gate", "skills", "templates")


@pytest.fixture
def source(tmp_path):
    """The project's files as they stand, in a repository of their own."""
    require("git")
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    listed = Repository(ROOT).git(
        "-c", "safe.directory=*", "ls-files", "--cached", "--others", "--exclude-standard", "-z"
    )
    names = [name for name in listed.split("\0") if (ROOT / name).is_file()]
    return Repository.create(tmp_path / "source", {n: (ROOT / n).read_bytes() for n in names})


def test_the_wheel_and_the_sdist_hold_exactly_the_shipped_files(source):
    source.write({"examples/peano/_build/A.agdai": "a leftover that git ignores"})
    source.run(sys.executable, "-m", "build", "--no-isolation", expect=0)
    expected = set(source.git("ls-files", *SHIPPED).splitlines())

    with zipfile.ZipFile(next(source.root.glob("dist/*.whl"))) as wheel:
        data = {name for name in wheel.namelist() if name.startswith("agentkit/data/")}
    assert {name.removeprefix("agentkit/data/") for name in data} == expected
    with tarfile.open(next(source.root.glob("dist/*.tar.gz"))) as sdist:
        assert expected <= {name.partition("/")[2] for name in sdist.getnames()}


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_demo_runs_from_an_install(source, tmp_path, route):
    require("agda")
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    borrowed = [path for path in sys.path if path.endswith("site-packages")]
    packages = sysconfig.get_path("purelib", vars={"base": environment})
    Repository(packages).write({"borrowed.pth": "\n".join(borrowed)})
    if route == "wheel":
        source.run(sys.executable, "-m", "build", "--wheel", "--no-isolation", expect=0)
        target = next(source.root.glob("dist/*.whl"))
    else:
        target = f"git+{source.root.as_uri()}"
    outside, python = Repository(tmp_path), environment / "bin/python"
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    outside.run(python, "-m", "pip", "install", *offline, target, expect=0)
    source.root.rename(tmp_path / "gone")

    where = outside.run(python, "-c", "import agentkit; print(agentkit.__file__)", expect=0)
    assert where.stdout.startswith(str(environment))
    demo = outside.run(environment / "bin/agentkit", "demo", "demo", expect=0)
    assert os.access(demo.stdout.splitlines()[-1], os.R_OK)
