import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentkit.errors import FileError
from agentkit.project.settings import Settings, load_settings

CLEAN = """\
version: 1
gate:
  launcher: nix develop --command
  timeout: 1200
  commands:
    check: make check
    quick: true
reports:
  folder: 2026
"""


def load(tmp_path, content):
    path = tmp_path / "agentkit.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings(path)


def test_text_settings_stay_text_whatever_yaml_would_make_of_them(tmp_path):
    settings = load(tmp_path, CLEAN)
    assert settings.gate.commands == {"check": "make check", "quick": "true"}
    assert (settings.reports.folder, settings.gate.timeout) == ("2026", 1200)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        "# Ours\n---\n" + CLEAN.replace("\n", "   \n") + "site:\n\n",
        CLEAN.replace("1200", '"1200"').replace("  ", "    ").rstrip(),
    ],
    ids=["crlf", "cr", "bom", "utf-16", "comments", "quotes"],
)
def test_as_people_save_it(tmp_path, content):
    assert load(tmp_path, content) == load(tmp_path, CLEAN)


def test_an_empty_file_gives_the_defaults(tmp_path):
    assert load(tmp_path, "# nothing yet\n") == Settings()


@pytest.mark.parametrize(
    ("content", "line", "problem", "remedy"),
    [
        (CLEAN.replace("launcher", "luancher"), 3, "unknown setting `luancher`", "`launcher`?"),
        (CLEAN.replace("gate:", "Gate:"), 2, "unknown setting `Gate`", "`gate`?"),
        ("version: 1\nlauncher: nix\n", 2, "unknown setting `launcher`", "`gate.launcher`?"),
        (CLEAN.replace("1200", "20 minutes"), 4, "`timeout`: expected a number", ""),
        (CLEAN.replace("1200", "-1"), 4, "`timeout`: expected a number > 0", ""),
        (CLEAN.replace("quick", "check"), 7, "`check` is set twice", "Keep one"),
        (CLEAN.replace("  timeout", "\ttimeout"), 4, "not valid YAML", "the tab"),
        (CLEAN.replace(": 1\n", ":\u00a01\n"), 2, "not valid YAML", "no-break space"),
        (f"```yaml\n{CLEAN}```\n", 1, "not valid YAML", "Markdown fence"),
        (CLEAN.replace("1\n", "2\nnovelty: 1\n", 1), 1, "format version 2 is newer", "Upgrade"),
        ("gate: make check\n", 1, "`gate`: expected `key: value` lines, got text", ""),
        (CLEAN.replace("make", "mäke").encode("latin-1"), 6, "not valid UTF-8", "UTF-8"),
        ("gate: " + "[" * 100_000, 1, "nested deeper than the limit", ""),
        (CLEAN.replace("true", "é\x07"), 7, "holds a control character", "Remove"),
        ("#" * 300_000, None, "larger than the limit", ""),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_fault_is_named_with_its_line(tmp_path, content, line, problem, remedy):
    with pytest.raises(FileError) as caught:
        load(tmp_path, content)
    assert caught.value.line == line
    assert problem in caught.value.problem
    assert remedy in caught.value.remedy


FRAGMENTS = [
    *CLEAN.splitlines(),
    "- x",
    "a: &a [*a]",
    "  <<: *a",
    "? [x]",
    r'x: "\UFFFFFFFF"',
    "gate: !!binary x",
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=12), max_size=12))
def test_any_text_gives_settings_or_an_error_that_names_the_file(tmp_path, lines):
    try:
        assert isinstance(load(tmp_path, "\n".join(lines)), Settings)
    except FileError as error:
        assert "agentkit.yaml" in error.cause
