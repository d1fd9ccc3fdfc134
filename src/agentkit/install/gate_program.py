"""The program that starts the gate, and whether this machine has it."""

import re
import shutil
import subprocess

from agentkit.toolchain.detect import GateSetup


def shown_gate(setup: GateSetup) -> str:
    command = next(iter(setup.commands.values()))
    return f"`{' '.join(filter(None, (setup.launcher, command)))}`"


def gate_program(setup: GateSetup) -> str | None:
    """None where the gate starts with a path, an assignment or other shell syntax."""
    command = next(iter(setup.commands.values()), "")
    first = re.match(r"[\w.+-]+(?= |$)", setup.launcher or command)
    return first[0] if first else None


def missing_gate_program(setup: GateSetup) -> str | None:
    program = gate_program(setup)
    if setup.remote:
        return next(
            (each for each in (setup.remote.ssh[0], "rsync") if not shutil.which(each)), None
        )
    if program is None or shutil.which(program):
        return None
    # It may be one of the shell's own words, such as `cd`.
    asked = subprocess.run(["sh", "-c", 'command -v "$0"', program], capture_output=True)
    return program if asked.returncode else None
