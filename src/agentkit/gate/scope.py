"""What each path is to a gate: a source, inert, the gate's own output, or out of the audit."""

import fnmatch
import glob
import re
from collections.abc import Iterable
from functools import cached_property

from agentkit.checkers.registry import CHECKERS
from agentkit.project.profiles import Profile
from agentkit.project.project import Project

_READ_BY_A_CHECKER = tuple(
    ending for each in CHECKERS.values() for ending in each.suffixes + each.project_files
)
# A skill may hold example proofs, which no build reads.
_AGENT_FOLDERS = (".agents/", ".claude/", ".codex/", ".gemini/", ".opencode/")


class Globs:
    """Patterns for paths from the root. `*` crosses folders, and a folder covers its contents."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self.patterns = tuple(each.removeprefix("./").strip("/") for each in patterns)

    def __contains__(self, path: str) -> bool:
        return bool(self.patterns and self._regex.match(f"{path}/"))

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        forms = {form for each in self.patterns for form in (each, each.replace("**/", ""))}
        return re.compile("|".join(fnmatch.translate(f"{form}/*") for form in sorted(forms)))


class Scope:
    def __init__(self, project: Project, profile: Profile) -> None:
        settings = project.settings.gate
        self._inert = Globs((*profile.inert, *settings.inert, *_reports(project)))
        self._sources = Globs(settings.sources)
        self._suffixes = CHECKERS[profile.checker].suffixes if profile.checker else ()
        self.outputs = Globs(profile.outputs + settings.outputs)
        self.caches = Globs(profile.caches + settings.caches)
        self.excluded = Globs(profile.exclude + settings.exclude)
        self.expected_failures = Globs(profile.expected_failures + settings.expected_failures)
        self.proof_pathspecs = tuple(f"*{suffix}" for suffix in self._suffixes)

    def is_inert(self, path: str) -> bool:
        if path.endswith(_READ_BY_A_CHECKER) and not path.startswith(_AGENT_FOLDERS):
            return False
        return path in self._inert and path not in self._sources

    def is_proof(self, path: str) -> bool:
        return path.endswith(self._suffixes)

    def is_generated(self, path: str) -> bool:
        return path in self.outputs or path in self.caches

    def is_audited(self, path: str) -> bool:
        return path not in self.excluded and path not in self.expected_failures


def _reports(project: Project) -> list[str]:
    """Only what agentkit puts there, since the folder may hold code as well."""
    if project.reports_folder == project.root:
        return ["[0-9][0-9][0-9][0-9]-*.md", "runs/*.json"]
    if not project.reports_folder.is_relative_to(project.root):
        return []
    folder = glob.escape(str(project.reports_folder.relative_to(project.root)))
    return [f"{folder}/*.md", f"{folder}/runs"]
