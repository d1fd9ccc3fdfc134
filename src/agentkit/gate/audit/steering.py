"""Which environment variables could steer a run: those that the scripts it ran refer to.

No process can see another's `getenv`, but it can see which Makefiles and scripts were opened.
"""

import os
import re
from pathlib import Path

from agentkit.gate.run.execute import Execution
from agentkit.sources.globs import Globs
from agentkit.toolchain.script import builds_with_nix

MAX_SCRIPT_BYTES = 1 << 20

# They differ between a shell, a hook and a client. The programs that PATH finds are compared.
_HARMLESS = (
    *("_", "AGENTKIT_*", "COLUMNS", "GIT_*", "HOME", "IFS", "LANG", "LANGUAGE", "LC_*", "LOGNAME"),
    *("MAKE", "MAKEFLAGS", "MAKELEVEL", "MFLAGS", "NO_COLOR", "OLDPWD", "PATH", "PWD", "SHELL"),
    *("SHLVL", "TERM", "TMPDIR", "USER", "XDG_*"),
)
_SCRIPT_NAME = re.compile(r"(?i).*makefile.*|.*\.(?:mk|make|sh|bash|py)|justfile|lakefile\.lean")
_REFERENCE = re.compile(
    r"\$[({]?([A-Za-z_]\w*)"
    r"|\b(?:ifn?def|origin|value|printenv)[ \t]+([A-Za-z_]\w*)"
    r"|(?i:environ(?:\.get)?|getenv|env)\W{1,2}[\"']([A-Za-z_]\w*)[\"']"
)


def recipe_texts(execution: Execution) -> list[str]:
    """The command, the launcher, and the Makefiles and scripts beneath them."""
    job, opened = execution.job, execution.opened
    typed = f"{job.gate.launcher or ''} {job.gate.command}"
    if builds_with_nix(job.gate.command):
        return [typed]
    names = opened.read_by_command if opened else job.place.before.files
    paths = {job.root / name for name in (*names, *re.findall(r"[^\s;&|()'\"]+", typed))}
    texts = [typed, *filter(None, map(_script_text, sorted({*paths, *execution.programs})))]
    # A file that make includes may have any name.
    included = re.findall(r"(?m)^[ \t]*[-s]?include[ \t]+(.*)", "\n".join(texts))
    return texts + [_text(job.root / name) for line in included for name in line.split()]


def referenced_variables(execution: Execution) -> list[str]:
    """Set or not. A receipt is reused only while each is as it was."""
    job, checker = execution.job, execution.job.gate.checker
    found = (match for text in recipe_texts(execution) for match in _REFERENCE.findall(text))
    names = {*map("".join, found), *(checker.variables if checker else ())}
    harmless = Globs((*_HARMLESS, *job.roles.harmless_variables))
    return sorted(name for name in names if name not in harmless)


def steering_variables(execution: Execution) -> list[str]:
    """Those that were set. One that locates the checker's installation is the machine's own."""
    job, checker = execution.job, execution.job.gate.checker
    if builds_with_nix(job.gate.command):
        return []
    setup = checker.setup_variables if checker else ()
    names = [name for name in referenced_variables(execution) if name not in setup]
    names.append("MAKEFILES")
    # make takes definitions from these too, as in `MAKEFLAGS=AGDA_FLAGS=`.
    for name in {"MAKEFLAGS", "GNUMAKEFLAGS"}.difference(job.roles.harmless_variables):
        names += [name] if re.search(r"(?:^| )\w+:?=", os.environ.get(name, "")) else []
    return [name for name in names if name in os.environ]


def _script_text(path: Path) -> str | None:
    is_named_so = _SCRIPT_NAME.fullmatch(path.name)
    if not (is_named_so or os.access(path, os.X_OK)):
        return None
    text = _text(path)
    return text if is_named_so or text.startswith("#!") else None


def _text(path: Path) -> str:
    """Without lines of comment, other than `#!`."""
    if not os.path.isfile(path) or path.stat().st_size > MAX_SCRIPT_BYTES:  # noqa: PTH113
        return ""
    try:
        return re.sub(r"(?m)^[ \t]*#(?!!).*", "", path.read_text("utf-8", "replace"))
    except OSError:
        return ""
