"""A checkout together with its settings."""

from dataclasses import dataclass
from pathlib import Path

from agentkit.project.checkout import SETTINGS_FILE, Checkout, find_checkout
from agentkit.project.settings import Settings, load_settings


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
        """A path from the settings, which is relative to the settings file."""
        return (self.home / Path(setting).expanduser()).resolve()


def private_home_pointer(checkout: Checkout) -> Path | None:
    """The file in which a private install names its home. All worktrees share it."""
    return checkout.common_dir / "agentkit" / "home" if checkout.common_dir else None


def settings_home(checkout: Checkout) -> Path:
    pointer = private_home_pointer(checkout)
    if pointer and pointer.is_file():
        return Path(pointer.read_text(encoding="utf-8").removesuffix("\n"))
    return checkout.root


def open_project(start: Path | None = None) -> Project:
    """The project that holds the folder `start`, on default settings where it has none."""
    checkout = find_checkout(start)
    home = settings_home(checkout)
    path = home / SETTINGS_FILE
    exists = path.exists() or path.is_symlink()
    return Project(checkout, home, load_settings(path) if exists else Settings())
