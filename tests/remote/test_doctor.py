"""`doctor` reaches the checker on the other machine."""

from tests.support.installing import init


def test_the_server_answers_from_there(library, far):
    library.write({"agentkit.yaml": far.settings()})
    init(library, "--agent=claude")
    checks = library.agentkit("doctor", "--json").json["checks"]
    [checker] = [each for each in checks if each["topic"] == "checker"]
    assert "runs agda 2." in checker["message"]
