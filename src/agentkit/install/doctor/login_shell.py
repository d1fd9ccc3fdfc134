"""Whether an agent finds agentkit and the gate's programs where its client uses a login shell."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from agentkit.checkers.registry import CHECKERS
from agentkit.install.doctor.check import Check
from agentkit.install.gate_program import gate_program
from agentkit.toolchain.detect import GateSetup

LOGIN_SECONDS = 20
_MARK = "agentkit-path="


def check_login_shell(title: str, setup: GateSetup) -> Iterator[Check]:
    """A profile may reset PATH. Hooks and servers inherit the client's, and so hide the loss."""
    shell = os.environ.get("SHELL") or "/bin/sh"
    where = f"{title} runs commands in a login shell, where"
    path = _login_path(shell)
    if path is None:
        yield Check("shell", "unknown", f"{where} PATH is not known: `{shell} -l` gave no answer")
        return
    for program in _programs(setup):
        here, there = shutil.which(program), shutil.which(program, path=path)
        if here and not (there and Path(here).samefile(there)):
            found = f"is {there}, not {here}" if there else "is not found"
            export = f'export PATH={shlex.quote(str(Path(here).parent))}:"$PATH"'
            remedy = f"Add this to your shell's login profile: {export}"
            yield Check("shell", "warning", f"{where} `{program}` {found}", remedy)


def _programs(setup: GateSetup) -> Sequence[str]:
    checker = setup.profile.checker
    # A launcher brings its own checker.
    checkers = CHECKERS[checker].programs if checker and not setup.launcher else ()
    return list(dict.fromkeys(filter(None, ("agentkit", gate_program(setup), *checkers))))


def _login_path(shell: str) -> str | None:
    try:
        done = subprocess.run(
            # Through `sh`, since fish and csh spell PATH in their own ways.
            [shell, "-l", "-c", f"""/bin/sh -c 'printf "\\n{_MARK}%s\\n" "$PATH"'"""],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=LOGIN_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    # A profile may print a greeting.
    _, mark, rest = os.fsdecode(done.stdout).rpartition(_MARK)
    return rest.partition("\n")[0] if mark else None
