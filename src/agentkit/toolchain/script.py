"""A gate's command, as the script that the shell is given."""

import re
import shlex
import subprocess
from collections.abc import Iterator
from itertools import takewhile

from agentkit.shell import simple_commands

_NIX_BUILD = re.compile(
    r"(?<![\w.-])nix"
    r"(?: +--[\w-]+-features +[\w-]+| +--?\w[\w-]*(?: +(?:'[^']*'|\"[^\"]*\"))?)* +"
    r"(?:build|flake +check)(?![\w.-])"
)
_LOOKS_OUTSIDE = re.compile(r"--(?:impure|override-input|file|expr)$|-f$|path:|\.\./")
_GOES_ON = re.compile(r"(?m)^[^#\n]*\bset \+e\b")
_INCIDENTAL = ("cd", "echo", "set", "tee")


def builds_with_nix(command: str) -> bool:
    """Whether it does nothing but build flakes, which see no untracked file and no variable."""
    steps = [each.words for each in simple_commands(command) if each.words[0] not in _INCIDENTAL]
    return bool(steps) and all(
        _NIX_BUILD.search(shlex.join(words)) and not any(map(_LOOKS_OUTSIDE.match, words))
        for words in steps
    )


def shell_script(command: str) -> str:
    # Without `-L`, Nix prints only the last ten lines of a failure, which can lose its place.
    script = _NIX_BUILD.sub(r"\g<0> -L", command)
    if "\n" not in script.strip():
        return script
    statements = list(_statements(script))
    checked = list(takewhile(lambda each: not _GOES_ON.search(each), statements))
    # `set -e` alone lets a line such as `cd spec && agda A.agda` fail unnoticed.
    stop = '\nagentkit_status=$?; [ "$agentkit_status" = 0 ] || exit "$agentkit_status"\n'
    rest = "\n".join(statements[len(checked) :])
    return f"set -e\n{stop.join([*checked, rest])}"


def _statements(script: str) -> Iterator[str]:
    """Its lines, with those of a loop, a quotation or a here-document kept together."""
    pending: list[str] = []
    for line in script.split("\n"):
        pending.append(line)
        text = "\n".join(pending)
        # A here-document that is still open parses too, and swallows the stray parenthesis.
        if not line.endswith("\\") and _parses(text) and not _parses(f"{text}\n)"):
            yield text
            pending = []
    if pending:
        yield "\n".join(pending)


def _parses(script: str) -> bool:
    return not subprocess.run(["/bin/sh", "-n", "-c", script], capture_output=True).returncode
