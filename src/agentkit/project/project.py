"""A checkout together with its settings."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from agentkit.errors import FileError
from agentkit.project.checkout import SETTINGS_FILE, Checkout, find_checkout
from agentkit.project.settings import Settings, load_settings
from agentkit.terminal import warn

_MISNAMED = ("agentkit.yml", ".agentkit.yaml", ".agentkit.yml")


@dataclass(frozen=True)
class Project:
    checkout: Checkout
    home: Path
    """The folder of `agentkit.yaml`: the root, or one outside all worktrees when private."""
    settings: Settings

    @property
    def root(self) -> Path:
        return self.checkout.root

    @property
    def settings_path(self) -> Path:
        return self.home / SETTINGS_FILE

    @property
    def reports_folder(self) -> Path:
        return self.path(self.settings.reports.folder)

    @property
    def template_overrides(self) -> tuple[Path, ...]:
        return (self.path(self.settings.templates),) if self.settings.templates else ()

    def path(self, setting: str) -> Path:
        """A path from the settings, which is relative to the settings file.

        One that leads out of the repository means the same place in every worktree: the first
        that exists, starting from the main worktree.
        """
        written = Path(setting).expanduser()
        if self.home != self.root or not os.path.normpath(written).startswith(os.pardir):
            return (self.home / written).resolve()
        places = [(root / written).resolve() for root in self.checkout.worktrees()]
        # A record that has no report yet is known by the folder above.
        known = (place for place in places if place.exists() or (place.parent / ".git").exists())
        return next(known, places[0])


def private_home_pointer(checkout: Checkout) -> Path | None:
    """The file in which a private install names its home. All worktrees share it."""
    return checkout.common_dir / "agentkit" / "home" if checkout.common_dir else None


def home_suffix(checkout: Checkout) -> str:
    """Ends the name of a private home, and tells it from that of any other repository."""
    return "-" + hashlib.sha256(os.fsencode(checkout.common_dir or "")).hexdigest()[:8]


def settings_home(checkout: Checkout) -> Path:
    pointer = private_home_pointer(checkout)
    # In a repository that several accounts use, another's private install cannot be read.
    if pointer and os.access(pointer, os.R_OK):
        return Path(pointer.read_text(encoding="utf-8").removesuffix("\n"))
    return checkout.root


def open_project(start: Path | None = None, *, afresh: bool = False) -> Project:
    """The project that holds the folder `start`, on default settings where it has none.

    A private install always has some, so losing them is an error unless it starts `afresh`.
    """
    checkout = find_checkout(start)
    home = settings_home(checkout)
    path = home / SETTINGS_FILE
    misnamed = next((home / name for name in _MISNAMED if (home / name).is_file()), None)
    if path.exists() or path.is_symlink():
        if misnamed:
            warn(f"agentkit: {misnamed} is not read. The settings are in {SETTINGS_FILE}.")
        return Project(checkout, home, load_settings(path))
    if misnamed:
        raise FileError(
            misnamed, None, "is not read under this name", f"Rename it to {SETTINGS_FILE}."
        )
    if home != checkout.root and not afresh:
        remedy = "Restore it, start again with `agentkit init --private`, or `agentkit uninstall`."
        raise FileError(path, None, "the settings of this private install are missing", remedy)
    return Project(checkout, home, Settings())
