import sys

import pytest

from tests.support.programs import ROOT
from tests.support.repository import Repository

# The child spends its CPU time during the first folder, and outlives it.
BUSY = """
import subprocess, sys, pytest

SPIN = "import time\\nwhile time.process_time() < 0.3: pass\\nprint(flush=True)\\ninput()"

@pytest.fixture(scope="session")
def server():
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", SPIN], stdin=pipe, stdout=pipe) as child:
        yield child

def test_busy(server):
    server.stdout.readline()
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("budget", "options", "code"),
    [
        (0.2, ["--cpu-budget"], 1),
        (0.2, ["--cpu-budget", "-p", "xdist", "--numprocesses=1"], 1),
        (999, ["--cpu-budget"], 0),
        (0.2, [], 0),
    ],
)
def test_a_folder_pays_for_its_children_and_fails_over_its_budget(tmp_path, budget, options, code):
    suite = Repository(tmp_path)
    suite.write(
        {
            "conftest.py": "from tests.support import cpu_budget\n"
            f"cpu_budget.BUDGET_SECONDS['suite/busy'] = {budget}\n",
            "suite/busy/test_busy.py": BUSY,
            "suite/idle/test_idle.py": "def test_idle(): pass\n",
        }
    )
    command = [sys.executable, "-m", "pytest", "-p", "tests.support.cpu_budget", *options]
    environment = {"PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    output = suite.run(*command, env=environment, expect=code).stdout
    assert "2 passed" in output
    assert ("suite/busy is over its CPU budget" in output) == bool(code)
    assert ("  suite/idle\n" in output) == bool(options)
