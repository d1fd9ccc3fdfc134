"""Where the index lies. Deleting either folder costs only time."""

import os
from contextlib import suppress
from pathlib import Path

from agentkit.files import user_cache
from agentkit.project.project import Project
from agentkit.runs.access import account_folder
from agentkit.runs.location import writable_store

FORMAT = 2
"""Raise it when readings, or what is stored of them, change."""


def cache_folder(project: Project, shared: bool) -> Path:
    """For the project's own modules, which its worktrees share; or for all of a user's libraries.

    Where the user's cache cannot be written, as in a sandbox, the project keeps both.
    """
    if shared:
        folder = user_cache() / "index" / f"v{FORMAT}"
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    return account_folder(writable_store(project.checkout), "index") / f"v{FORMAT}"
