"""The shipped skills' scripts, on the paths that their `SKILL.md` does not walk."""

import sys
import time
from contextlib import suppress

import psutil
import pytest

from tests.support.programs import ROOT

CALL = (sys.executable, ROOT / "skills/driving-mcp-over-stdio/scripts/mcp_call.py")
REFUSAL = '{"id": 1, "error": {"code": -32601}}'


@pytest.mark.parametrize(
    ("server", "code", "message"),
    [
        (["no-such-server"], 2, "cannot start no-such-server"),
        (["true"], 2, "before it answered"),
        (["sh", "-c", f"read line; echo '{REFUSAL}'"], 1, "initialize was refused"),
        ([], 2, "give the server's command"),
    ],
)
def test_a_call_that_gets_no_result_says_why(repo, server, code, message):
    assert message in repo.run(*CALL, "--", *server, expect=code).stderr


def test_a_timeout_ends_the_server_behind_a_launcher(repo):
    launcher = "sleep 600 & echo $! > pid; cat > /dev/null"
    result = repo.run(*CALL, "--timeout", "1", "--", "sh", "-c", launcher, expect=2)
    assert "no answer in 1 s" in result.stderr
    with suppress(psutil.NoSuchProcess):
        server, deadline = psutil.Process(int(repo.read("pid"))), time.monotonic() + 30
        while server.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline, "the server is still running"
            time.sleep(0.01)
