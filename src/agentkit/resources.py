"""The shipped folders: `examples`, `gate`, `skills` and `templates`."""

from pathlib import Path


def shipped(folder: str) -> Path:
    """A wheel holds the folders inside the package; a checkout holds them at its top level."""
    package = Path(__file__).resolve().parent
    installed = package / "data"
    return (installed if installed.is_dir() else package.parents[1]) / folder
