import os

import pytest

from agentkit.site.problems import SiteRefusedError
from tests.support.programs import require
from tests.support.record import Record


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    from playwright.sync_api import sync_playwright

    environment = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": os.environ["PATH"]}
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=require("chromium"), env=environment)


@pytest.fixture
def record(tmp_path):
    return Record.create(tmp_path / "proofs")


@pytest.fixture
def refusal(record):
    """The file, line and rule of each error that stops the record's site."""

    def errors():
        with pytest.raises(SiteRefusedError) as raised:
            record.draft()
        return [
            (str(problem.path.relative_to(record.root)), problem.line, problem.rule)
            for problem in raised.value.problems
            if problem.severity == "error"
        ]

    return errors
