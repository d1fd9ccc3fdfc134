import pytest

from agentkit.site.problems import SiteRefusedError
from tests.support.record import Record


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
