"""Generators of configuration files in the styles in which people save them."""

import json

from hypothesis import strategies as st

_SPACE = st.sampled_from(["", " ", "\n", "\n  ", "\n\t", " \n    ", " // a, b} \n", "/* [ */"])
_PLAIN = st.recursive(
    st.none() | st.booleans() | st.integers(-5, 5) | st.sampled_from(["", "é//", '"/*', "a\\"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("xyz"), inner),
    max_leaves=4,
)
_ARGUMENTS = st.lists(st.sampled_from(["--cwd", "${PWD}", "a b", "é", "]"]), max_size=3)
_SERVER_NAMES = st.sampled_from(["agda", "lean-lsp", "narya", "github"])
_SERVER = st.fixed_dictionaries(
    {"command": st.sampled_from(["agda-mcp", "./run it", "uvx"])},
    optional={"args": _ARGUMENTS, "env": st.just({"KEY": "value"})},
)
SERVERS = st.dictionaries(_SERVER_NAMES, _SERVER, max_size=3)
_GROUPS = st.lists(st.just({"hooks": [{"type": "command", "command": "./mine"}]}), max_size=2)
_HOOKS = st.dictionaries(st.sampled_from(["Stop", "SessionStart", "AfterAgent", "Other"]), _GROUPS)
CLIENT_SETTINGS = st.fixed_dictionaries(
    {}, optional={"mcpServers": SERVERS, "other": _PLAIN, "hooks": _HOOKS}
)
OPENCODE_SETTINGS = st.fixed_dictionaries(
    {},
    optional={
        "instructions": st.lists(st.just("docs/a.md"), max_size=1),
        "mcp": st.dictionaries(
            _SERVER_NAMES, _ARGUMENTS.map(lambda more: {"type": "local", "command": ["x", *more]})
        ),
    },
)


@st.composite
def saved(draw, texts):
    """With either line end, and perhaps a byte-order mark or no final newline."""
    text = draw(texts)
    text = text.rstrip("\n") if draw(st.booleans()) else text
    text = text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
    return draw(st.sampled_from(["", "", "\ufeff"])) + text


@st.composite
def jsonc(draw, data):
    """`data` pretty-printed, or with space, comments and trailing commas anywhere."""

    def write(value):
        if not isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False)
        if isinstance(value, dict):
            items = [f'"{key}"{draw(_SPACE)}:{draw(_SPACE)}{write(value[key])}' for key in value]
        else:
            items = [write(each) for each in value]
        body = ",".join(draw(_SPACE) + item + draw(_SPACE) for item in items)
        body += "," if items and draw(st.booleans()) else ""
        return ("{%s}" if isinstance(value, dict) else "[%s]") % (body + draw(_SPACE))

    if draw(st.booleans()):
        return json.dumps(data, indent=draw(st.sampled_from([None, 2, 4, "\t"]))) + "\n"
    return draw(_SPACE) + write(data) + draw(_SPACE)


def json_files(data):
    empty = st.sampled_from(["", "\n", "// nothing yet\n"])
    return saved(data.flatmap(jsonc) | data.flatmap(jsonc) | empty)


@st.composite
def toml(draw, servers):
    """Codex's configuration, with each server as a table, as dotted keys, or inline."""

    def value(data):
        if isinstance(data, dict):
            return "{ " + ", ".join(f"{key} = {value(data[key])}" for key in data) + " }"
        if isinstance(data, list):
            gap = draw(st.sampled_from(["", " ", "\n  ", " # why\n"])) if style != "inline" else ""
            return "[" + gap + f",{gap}".join(map(value, data)) + gap + "]"
        return draw(st.sampled_from([f"'{data}'", f'"{data}"']))

    style = draw(st.sampled_from(["table", "dotted", "inline"]))
    lines = ['# command = "not this"', 'model = "m"', *["[mcp_servers]"] * (style == "inline")]
    for name, server in servers.items():
        prefix = f"mcp_servers.{name}." if style == "dotted" else draw(st.sampled_from(["", "  "]))
        if style == "inline":
            lines.append(f"{name} = {value(server)}")
            continue
        lines += [f"[mcp_servers.{name}]"] * (style == "table")
        for key in draw(st.permutations(list(server))):
            lines.append(
                f"{prefix}{key} = {value(server[key])}{draw(st.sampled_from(['', ' # c']))}"
            )
    return "\n".join([*lines, *draw(st.sampled_from([[], ["[other]", "args = []"]]))]) + "\n"


MARKDOWN = saved(
    st.lists(st.sampled_from(["# Mine", "", "text  ", "@AGENTS.md", "```", "é→"])).map(
        lambda lines: "".join(line + "\n" for line in lines)
    )
)
PRE_COMMIT_CONFIGS = saved(
    st.sampled_from(
        [
            "",
            "repos: []\n",
            "repos: [] # none yet\nfail_fast: true\n",
            "# only a comment\n",
            "repos:\n- repo: meta\n  hooks: [{id: identity}]  # why\n\n# next\nci:\n  skip: []\n",
            "---\nrepos:\n    -   repo: meta\n        hooks:\n        -   id: identity\n\n\n",
            "repos:\n  - repo: meta\n    hooks:\n    - id: identity\n      files: |-\n        a\n",
        ]
    )
)
SETTINGS_FILES = saved(
    st.sampled_from(
        [
            "",
            "# mine\n",
            "version: 1\ngate:\nagents: {}\n",
            "gate: {timeout: 5, commands: {all: make}}\nagents: null\n",
            "gate:  # how\n    commands:\n      all: >-\n        make\n\n    launcher: env\n",
            "agents:\n  clients:\n  - codex  # first\n  - claude\n  commit_hook:\nsite: {}\n",
        ]
    )
)
