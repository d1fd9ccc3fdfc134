"""The shipped skills' scripts, on the paths that their `SKILL.md` does not walk."""

import json
import sys
import time
from contextlib import suppress

import psutil
import pytest

from tests.support.programs import ROOT

CALL = (sys.executable, ROOT / "skills/driving-mcp-over-stdio/scripts/mcp_call.py")
EXTRACT = (sys.executable, ROOT / "skills/packaging-an-agda-corpus/scripts/extract.py")
PACKAGE = (sys.executable, ROOT / "skills/packaging-an-agda-corpus/scripts/package.py")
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


def test_a_corpus_owns_up_to_failures_and_uncommitted_changes(agda_2_8, library, tmp_path):
    library.write(
        {
            "src/Hole.agda": "module Hole where\nx : Set₁\nx = {!!}\n",
            "src/Ré.agda": "module Ré where\nopen import Peano.Addition public\n",
        }
    )
    files = ["src/Everything.agda", "src/Hole.agda", "src/Ré.agda", "src/Peano/Addition.lagda.md"]
    raw, out = tmp_path / "raw", tmp_path / "out"
    assert "UnsolvedInteractionMetas" in library.run(*EXTRACT, raw, *files, expect=1).stderr
    assert "exists" in library.run(*EXTRACT, raw, *files, expect=2).stderr
    library.run(*PACKAGE, raw, out, expect=0)
    assert json.loads((out / "provenance.json").read_text())["dirty"] is True
    assert json.loads((out / "coverage.json").read_text()) == {
        "modules": 4,
        "failed": ["src/Hole.agda"],
        "without_rows": ["src/Everything.agda"],
        "rows": 6,
        "distinct_names": 3,
    }
    (raw / "rows.jsonl").write_text("")
    assert "disagree" in library.run(*PACKAGE, raw, tmp_path / "again", expect=2).stderr
