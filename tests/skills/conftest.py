import json
from types import SimpleNamespace

import pytest

from agentkit.cli.main import run


@pytest.fixture
def skills(repo, monkeypatch, capsys):
    """`agentkit skills …` in this process, in `repo`."""
    monkeypatch.chdir(repo.root)

    def command(*arguments, expect=0):
        code = run(["skills", *map(str, arguments)])
        out, err = capsys.readouterr()
        assert code == expect, out + err
        return SimpleNamespace(out=out, err=err, json="--json" in arguments and json.loads(out))

    return command
