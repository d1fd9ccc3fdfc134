"""The git command, without the variables that misdirect it inside hooks."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from agentkit.errors import AgentkitError

# What `git rev-parse --local-env-vars` lists. A child that inherits these from a hook
# works on the user's index, whichever repository it means.
REPOSITORY_VARIABLES = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_CONFIG",
        "GIT_CONFIG_COUNT",
        "GIT_CONFIG_PARAMETERS",
        "GIT_DIR",
        "GIT_GRAFT_FILE",
        "GIT_IMPLICIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_INTERNAL_SUPER_PREFIX",
        "GIT_NO_REPLACE_OBJECTS",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_REPLACE_REF_BASE",
        "GIT_SHALLOW_FILE",
        "GIT_WORK_TREE",
    }
)
# What `git -c` and its environment form set, such as `safe.directory`, is the user's wish for
# every repository. git passes it on to submodules too.
MISDIRECTING_VARIABLES = REPOSITORY_VARIABLES - {"GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS"}
OWN_IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "agentkit"), ("EMAIL", "agentkit@localhost"))
}
"""For commits that no person made. It needs no configuration, and discloses nobody."""


class GitError(AgentkitError):
    """git ran, and failed."""


def clean_environment() -> dict[str, str]:
    """This process's environment, less git's repository variables."""
    return {name: value for name, value in os.environ.items() if name not in MISDIRECTING_VARIABLES}


def git(
    folder: Path, *arguments: str, env: Mapping[str, str] | None = None, stdin: bytes = b""
) -> str:
    """Run git in `folder`, and return its output less the final newline."""
    try:
        done = subprocess.run(
            ["git", "-C", folder, *arguments],
            # Untranslated, since callers tell some failures apart by their text.
            env={**clean_environment(), "LANGUAGE": "C", **(env or {})},
            input=stdin,
            capture_output=True,
        )
    except FileNotFoundError as error:
        raise AgentkitError("git is not on PATH", "Install git.") from error
    if done.returncode != 0:
        complaint = done.stderr.decode(errors="replace").strip()
        raise GitError(
            f"`git {' '.join(arguments)}` exited {done.returncode} in {folder}: {complaint}",
            "Mend what git reports, then run the command again.",
        )
    return os.fsdecode(done.stdout).removesuffix("\n")


def ask_git(folder: Path, *arguments: str) -> str | None:
    """Like `git`, for questions whose answer may be "there is none"."""
    try:
        return git(folder, *arguments)
    except GitError:
        return None
