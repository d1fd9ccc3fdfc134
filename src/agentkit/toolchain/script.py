"""A gate's command, as the script that the shell is given."""

import re
import subprocess
from collections.abc import Iterator

_NIX_BUILD = re.compile(
    r"(?<![\w.-])nix(?: +--[\w-]+(?: +(?:'[^']*'|\"[^\"]*\"))?)* +"
    r"(?:build|flake +check)(?![\w.-])"
)


def builds_with_nix(command: str) -> bool:
    """Such a build sees a copy of the tracked files, and no other file or variable."""
    return bool(_NIX_BUILD.search(command)) and "--impure" not in command


def shell_script(command: str) -> str:
    # Without `-L`, Nix prints only the last ten lines of a failure, which can lose its place.
    script = _NIX_BUILD.sub(r"\g<0> -L", command)
    if "\n" not in script.strip() or re.search(r"\bset \+e\b", script):
        return script
    # `set -e` alone lets a line such as `cd spec && agda A.agda` fail unnoticed.
    stop = '\nagentkit_status=$?; [ "$agentkit_status" = 0 ] || exit "$agentkit_status"\n'
    return f"set -e\n{stop.join(_statements(script))}"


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
