from agentkit.reports.document import read_report
from tests.support.reports import calls, calls_run, edit, receipt


def without_generated(path):
    text = path.read_bytes().decode()
    kept = text[: text.index("+  **Evidence**")] + text[text.index(" UTC.") :]
    return [line for line in kept.split("\n") if "Tools called" not in line]


def test_only_the_generated_parts_change(desk, logged):
    path = desk.write(What_worked="Two  spaces,\ttabs and\n   ∀ stay.")
    edit(path, "claude-opus-5-5", "Claude Opus 5.5 (Anthropic)")
    edit(path, " UTC.\n", f" UTC.\n   +  `{logged.id}#3` was the turning point.\n\nA last word.")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    before = without_generated(path)
    later = desk.store(calls_run(calls("get_goal", 3)))
    gate = desk.store(receipt())
    desk.report("refresh", path)
    assert without_generated(path) == before
    assert b"\n" not in path.read_bytes().replace(b"\r\n", b"")
    report = read_report(path)
    assert report.header["Tools called"].value == "check_file 12, get_goal 3, type_of 2"
    assert report.cited == (logged.id, later.id, gate.id)
    assert desk.rules() == []


def test_a_paragraph_that_touches_the_header_is_kept(desk, logged):
    path = desk.write()
    edit(path, "type_of 2.\n\n", "type_of 9.\n")
    desk.report("refresh", path)
    assert "type_of 2.\nA lemma was proved.\n" in path.read_text()


def test_a_wrong_header_is_mended_and_what_no_log_knows_is_kept(desk):
    desk.store(calls_run(calls("check_file", 2), client="Codex", client_version="0.170.0"))
    path = desk.write()
    edit(path, "Codex 0.170.0", "Gemini CLI")
    edit(path, "**Model**: not recorded", "**Model**: GPT-6")
    edit(path, "check_file 2", "check_file 9")
    desk.report("refresh", path)
    header = {label: field.value for label, field in read_report(path).header.items()}
    assert (header["Harness"], header["Model"]) == ("Codex 0.170.0", "GPT-6")
    assert header["Tools called"] == "check_file 2"


def test_the_authors_words_in_the_evidence_bullet_survive(desk, logged):
    path = desk.write()
    edit(path, " UTC.", " UTC.  See *also* the `notes` file.")
    for _ in range(2):
        desk.report("refresh", path)
        assert " ".join(path.read_text().split()).endswith("UTC. See *also* the `notes` file.")


def test_another_sessions_refresh_adds_none_of_its_own_runs(desk, logged, monkeypatch):
    path = desk.write()
    monkeypatch.setenv("AGENTKIT_SESSION", "another")
    other = desk.store(calls_run(calls("get_goal"), session="another"))
    assert desk.report("refresh", path, "--json").json["runs"] == [logged.id]
    assert desk.report("refresh", path, "--run", other.id, "--json").json["runs"] == [
        logged.id,
        other.id,
    ]
    assert desk.rules() == []


def test_a_gate_run_by_hand_on_the_final_sources_is_added(desk, logged, monkeypatch):
    path = desk.write(What_worked="The gate passed.")
    monkeypatch.delenv("AGENTKIT_SESSION")
    red = desk.store(receipt("red", session=None, sources=desk.sources), receipt(session=None))
    assert desk.report("refresh", path, "--json").json["runs"] == [logged.id, red.id]
    assert desk.rules() == ["claim-gate"]


def test_a_deleted_evidence_bullet_comes_back(desk, logged):
    path = desk.write()
    path.write_text(path.read_text().partition("\n+  **Evidence**")[0])
    desk.report("refresh", path)
    assert read_report(path).cited == (logged.id,)
    assert desk.rules() == []


def test_a_file_that_is_no_report_is_left_alone(desk, logged):
    desk.repo.write({"README.md": "# Notes\n"})
    assert "no field report" in desk.report("refresh", "README.md", expect=2).stderr
    assert desk.repo.read("README.md") == "# Notes\n"
