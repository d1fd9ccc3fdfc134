"""Reaching the toolchain: a command inside its launcher, and the environment that it gets."""

import shlex
import subprocess
import sys
from pathlib import PurePath

from agentkit.project.git import clean_environment

UTF8_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"


def launched(launcher: str | None, script: str) -> list[str]:
    """The arguments that run a shell script inside the launcher."""
    if not launcher:
        return ["/bin/sh", "-c", script]
    inner = f"sh -c {shlex.quote(script)}"
    # ssh joins its arguments, and the far shell splits them again.
    if any(PurePath(word).name == "ssh" for word in shlex.split(launcher)):
        inner = shlex.quote(inner)
    return ["/bin/sh", "-c", f"{launcher.strip()} {inner}"]


def checker_environment() -> dict[str, str]:
    """Without git's variables, and in a UTF-8 locale: in any other, a warning can crash Agda."""
    environment = command_environment()
    try:
        asked = subprocess.run(["locale", "charmap"], env=environment, capture_output=True)
        is_utf8 = asked.stdout.strip() == b"UTF-8" and not asked.stderr
    except OSError:
        is_utf8 = False
    return environment if is_utf8 else {**environment, "LC_ALL": UTF8_LOCALE}


def command_environment() -> dict[str, str]:
    # Untranslated, since the audit reads make's messages.
    return {**clean_environment(), "LANGUAGE": "C"}
