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
_WORD = re.compile(r"(?!@)[^\s;&|()'\"=\0]+")
_INCLUDE = re.compile(r"(?m)^[ \t]*[-s]?include[ \t]+(.*)")
_REFERENCE = re.compile(
    r"\$[({]?([A-Za-z_]\w*)"
    r"|\b(?:ifn?def|origin|value|printenv)[ \t]+([A-Za-z_]\w*)"
    r"|(?i:environ(?:\.get)?|getenv|env)\W{1,2}[\"']([A-Za-z_]\w*)[\"']"
)


def recipe_texts(execution: Execution) -> list[str]:
    """The command, the launcher, and the Makefiles and scripts beneath them."""
    return [_typed(execution), *recipe_files(execution).values()]


def recipe_files(execution: Execution) -> dict[Path, str]:
    """Outside the checkout no opening is seen, so there the recipe's own words lead to them."""
    job, opened = execution.job, execution.opened
    if builds_with_nix(job.gate.command):
        return {}
    names = opened.read_by_command if opened else job.place.before.files
    paths = {job.root / name for name in (*names, *_WORD.findall(_typed(execution)))}
    files = _scripts({*paths, *execution.programs})
    text = "\n".join(files.values())
    outside = (word for word in _WORD.findall(text) if word.startswith(("../", "/")))
    # A file that make includes may have any name.
    included = (job.root / name for line in _INCLUDE.findall(text) for name in line.split())
    files |= _scripts({job.root / word for word in outside})
    return files | {path: _text(path) for path in included}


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
        names += [name] if re.search(r"(?:^| )\w+:?=", execution.variables.get(name, "")) else []
    return [name for name in names if name in execution.variables]


def _typed(execution: Execution) -> str:
    return f"{execution.job.gate.launcher or ''} {execution.job.gate.command}"


def _scripts(paths: set[Path]) -> dict[Path, str]:
    return {path: text for path in sorted(paths) if (text := _script_text(path))}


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
