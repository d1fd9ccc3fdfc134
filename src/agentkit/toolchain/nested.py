"""Libraries and proof files that lie anywhere below a repository's root."""

from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from agentkit.checkers.registry import CHECKERS
from agentkit.project.clients import agent_folders
from agentkit.project.editors import is_editors_file
from agentkit.project.git import ask_git
from agentkit.project.profiles import Profile, shipped_profiles

UNAUDITED_REMEDY = "Set `gate.profile` to their checker, or list them under `gate.exclude`."

_PROOF_SUFFIXES = tuple(suffix for each in CHECKERS.values() for suffix in each.suffixes)


def nested_profile(root: Path) -> Profile | None:
    """A checker's own profile, if its project file lies in some folder."""
    files = _files(root)
    general = (each for each in shipped_profiles() if each.checker and not each.extends)
    found = [each for each in general if _library_folders(files, each)]
    return max(found, key=lambda each: each.priority, default=None)


def library_folders(root: Path, profile: Profile) -> list[PurePosixPath]:
    """Each folder that holds one of the profile's project files, from the root."""
    return _library_folders(_files(root), profile)


def unaudited_proofs(root: Path, is_audited: Callable[[str], bool]) -> list[str]:
    """For a gate of no known checker: the proof files of any, which it will not look after."""
    return [path for path in _files(root) if path.endswith(_PROOF_SUFFIXES) and is_audited(path)]


def _library_folders(files: list[str], profile: Profile) -> list[PurePosixPath]:
    # A stray proof file, such as a test's sample, makes no library.
    markers = [
        marker
        for marker in profile.markers
        if "/" not in marker and not ("*" in marker and marker.strip("*").endswith(_PROOF_SUFFIXES))
    ]
    paths = map(PurePosixPath, files)
    return sorted({path.parent for path in paths if any(fnmatch(path.name, m) for m in markers)})


def _files(root: Path) -> list[str]:
    """Less those that git ignores, and the examples in agents' skills."""
    listed = ask_git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard") or ""
    skipped = tuple(f"{folder}/" for folder in agent_folders())
    paths = set(filter(None, listed.split("\0")))
    return sorted(path for path in paths if not (path.startswith(skipped) or is_editors_file(path)))
