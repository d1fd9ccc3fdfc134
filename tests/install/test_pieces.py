"""The editors: an addition changes what it should, and its removal gives the bytes back."""

import json
import tomllib
from pathlib import Path

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from agentkit.errors import FileError
from agentkit.install.draft import Blob
from agentkit.install.pieces import (
    JsonItem,
    JsonMember,
    JsonWrap,
    MarkdownBlock,
    PreCommitEntry,
    Setting,
    TomlTable,
    TomlWrap,
)
from agentkit.install.pieces.base import Document, lookup, with_value
from agentkit.install.pieces.jsonc import parse
from agentkit.install.pieces.toml import parse_toml
from agentkit.install.pieces.yaml import parse_yaml
from agentkit.install.reconciling import Want, reconcile
from tests.support import configurations as files

ENTRY = {"command": "agentkit", "args": ["serve"]}
GROUP = {"hooks": [{"command": "agentkit hook stop"}]}


class Editing:
    def __init__(self, text, name="file"):
        self.document = Document(Path("/nonexistent", name))
        self.original = self.document.node = Blob(text.encode(errors="surrogateescape"), 0o640)
        self.owned, self.notes = None, []

    def want(self, *pieces):
        wants = [Want(self.document.path, *piece) for piece in pieces]
        self.owned = reconcile(self.document, self.owned, wants, lambda _: False, self.notes)
        return self.document.text

    def is_stable_and_undone(self, *pieces):
        text = self.document.text
        assert self.want(*pieces) == text
        if b"\r\n" in self.original.data:
            assert "\n" not in text.replace("\r\n", "")
        self.want()
        assert self.document.node == self.original
        return not self.notes


def wrapped(name, server):
    arguments = ["record", "--name", name, "--", server["command"], *server.get("args", [])]
    return {**server, "command": "agentkit", "args": arguments}


@pytest.mark.slow
@given(files.CLIENT_SETTINGS, st.data())
def test_json(data, draw):
    editing = Editing(draw.draw(files.saved(files.jsonc(data))))
    assert parse(editing.document).data == data
    servers = data.get("mcpServers", {})
    pieces = [
        *((JsonWrap(keys=("mcpServers", name)), None) for name in servers),
        (JsonMember(keys=("mcpServers", "new")), ENTRY),
        (JsonItem(keys=("hooks", "Stop"), mark="agentkit hook stop"), GROUP),
    ]
    editing.want(*pieces)
    servers = {name: wrapped(name, server) for name, server in servers.items()} | {"new": ENTRY}
    stop = [*(lookup(data, ("hooks", "Stop")) or []), GROUP]
    expected = with_value({**data, "mcpServers": servers}, ("hooks", "Stop"), stop)
    assert parse(editing.document).data == expected
    assert editing.is_stable_and_undone(*pieces)


@pytest.mark.parametrize("text", ['{"s":{}/* a *//* b */}', '{"s":{},\n"url":"http://localhost"}'])
def test_slashes_that_start_no_comment(text):
    editing = Editing(text)
    pieces = [(JsonMember(keys=("s", "a")), 1), (JsonMember(keys=("b",)), 1)]
    editing.want(*pieces)
    assert editing.is_stable_and_undone(*pieces)


@given(files.SERVERS, st.data())
def test_toml(servers, draw):
    editing = Editing(draw.draw(files.saved(files.toml(servers))))
    before = tomllib.loads(editing.document.text)
    pieces = [(TomlWrap(keys=("mcp_servers", name)), None) for name in servers]
    pieces.append((TomlTable(keys=("mcp_servers", "new")), ENTRY))
    servers = {name: wrapped(name, server) for name, server in servers.items()} | {"new": ENTRY}
    assert tomllib.loads(editing.want(*pieces)) == {**before, "mcp_servers": servers}
    assert editing.is_stable_and_undone(*pieces)


@pytest.mark.slow
@given(files.SETTINGS_FILES, st.permutations(range(4)))
def test_yaml_settings(text, order):
    values = [
        (("gate", "commands", "all"), "make: #é"),
        (("gate", "launcher"), "nix develop --command"),
        (("agents", "clients"), ["gemini"]),
        (("agents", "commit_hook"), "none"),
    ]
    editing = Editing(text)
    expected = yaml.safe_load(editing.document.text)
    for keys, value in values:
        expected = with_value(expected, keys, value)
    pieces = [(Setting(keys=values[index][0]), values[index][1]) for index in order]
    assert yaml.safe_load(editing.want(*pieces)) == expected
    assert editing.is_stable_and_undone(*pieces)


@pytest.mark.slow
@given(files.PRE_COMMIT_CONFIGS)
def test_pre_commit_entry(text):
    editing, piece = Editing(text), (PreCommitEntry(), "- repo: local\n  hooks: [{id: a}]\n")
    before = yaml.safe_load(editing.document.text) or {}
    repos = [*before.get("repos", []), {"repo": "local", "hooks": [{"id": "a"}]}]
    assert yaml.safe_load(editing.want(piece)) == {**before, "repos": repos}
    assert editing.is_stable_and_undone(piece)


@given(files.MARKDOWN | st.just("Latin-1: \udce9\n"))
@example("Old Mac\rline ends\r")
def test_markdown(text):
    editing = Editing(text)
    editing.want((MarkdownBlock(), "old\n"))
    assert "new" in editing.want((MarkdownBlock(), "new\n"))
    assert editing.is_stable_and_undone((MarkdownBlock(), "new\n"))


@given(st.text("{}[]\",:/*\\\n -1.eatru#=&'|>", max_size=30))
def test_any_text_is_parsed_or_refused_with_its_line(text):
    document = Editing(text).document
    for read in (parse, parse_toml, parse_yaml):
        try:
            value = read(document)
        except FileError as error:
            assert 1 <= error.line <= text.count("\n") + 1
        else:
            if read is parse and value and "/" not in text and "," not in text:
                assert value.data == json.loads(text)


@pytest.mark.parametrize(
    ("read", "text", "problem"),
    [
        (parse, "[" * 100_000, "nested deeper"),
        (parse_toml, "a = " + "[" * 100_000, "nested too deeply"),
        (parse_yaml, "[" * 1000, "nested too deeply"),
        (
            parse_yaml,
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
            "more than the limit",
        ),
    ],
    ids=["json", "toml", "yaml", "aliases"],
)
def test_limits(read, text, problem):
    with pytest.raises(FileError, match=problem):
        read(Editing(text).document)


@pytest.mark.parametrize(
    ("original", "piece", "edit", "expected"),
    [
        ("mine", (MarkdownBlock(), "x"), ("end -->\n", "end -->\nlater\n"), "mine\nlater\n"),
        (
            "{}",
            (JsonMember(keys=("s", "a")), 1),
            ('"a": 1', '"a": 1,\n    "b": 2'),
            '{\n  "s": {\n    "b": 2\n  }\n}',
        ),
        (
            '{"b": 2 // two\n}',
            (JsonMember(keys=("a",)), 1),
            ('"a": 1\n}', '"a": 1}'),
            '{"b": 2 // two\n}',
        ),
        (
            '{"s": {"command": "x"}}',
            (JsonWrap(keys=("s",)), None),
            ('"x"]', '"y", "-v"]'),
            '{"s": {"command": "y", "args": ["-v"]}}',
        ),
        (
            "[s]\ncommand = 'x'\n",
            (TomlWrap(keys=("s",)), None),
            ("'x']", "'y', '-v']"),
            "[s]\ncommand = 'y'\nargs = ['-v']\n",
        ),
    ],
)
def test_removal_keeps_later_edits(original, piece, edit, expected):
    editing = Editing(original)
    assert edit[0] in editing.want(piece)
    editing.document.text = editing.document.text.replace(*edit)
    assert editing.want() == expected


@pytest.mark.parametrize(
    ("piece", "edit"),
    [
        ((JsonMember(keys=("a",)), ENTRY), ('["serve"]', '["serve"] // my reason')),
        ((TomlTable(keys=("s", "a")), ENTRY), ("end\n", "end\nenabled = false\n")),
        ((PreCommitEntry(), "- hooks:\n  - id: a\n"), ("end\n", "end\n    - id: mine\n")),
    ],
)
def test_what_the_user_attached_to_a_piece_keeps_it_in_place(piece, edit):
    editing = Editing("")
    editing.document.text = edited = editing.want(piece).replace(*edit)
    assert editing.want() == edited
    assert [note.kind for note in editing.notes] == ["edited"]


def test_block_goes_first_where_codex_would_cut_it_off():
    editing = Editing("line\n" * 8000, "AGENTS.md")
    assert editing.want((MarkdownBlock(), "x")).startswith("<!-- agentkit:begin")
    assert editing.is_stable_and_undone((MarkdownBlock(), "x"))


@pytest.mark.parametrize("name", ["mcpServers", "new"])
@pytest.mark.parametrize("commented", [": /* mine */", " /* mine */:", ": // mine\n"])
def test_a_comment_added_after_a_json_name_survives_removal(name, commented):
    editing = Editing('{"a": 1}\n')
    text = editing.want((JsonMember(keys=("mcpServers", "new")), ENTRY))
    editing.document.text = text.replace(f'"{name}":', f'"{name}"{commented}')
    assert f'"{name}"{commented}' in editing.want()
    left = {"new": ENTRY} if name == "new" else {}
    assert parse(editing.document).data == {"a": 1, "mcpServers": left}


@pytest.mark.parametrize("value", [" # mine\n  - a\n  - b", "\n  - a # mine\n  - b"])
def test_a_comment_added_inside_a_setting_survives_removal(value):
    editing = Editing("version: 1\n")
    editing.want((Setting(keys=("clients",)), ["a", "b"]))
    edited = editing.document.text = f"version: 1\nclients:{value}\n"
    assert editing.want() == edited
    assert [note.kind for note in editing.notes] == ["edited"]


def test_a_hash_sign_in_a_setting_is_no_comment():
    editing = Editing("version: 1\n")
    piece = (Setting(keys=("launcher",)), 'nix develop .#ci "a # b"')
    editing.want(piece)
    assert editing.is_stable_and_undone(piece)
