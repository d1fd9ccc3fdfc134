"""What each path is to a gate: a source, inert, the gate's own output, or out of the audit."""

import glob

from agentkit.checkers.registry import CHECKERS, checked_endings
from agentkit.project.profiles import Profile
from agentkit.project.project import Project
from agentkit.sources.digest import SourceFilter, SourceRules
from agentkit.sources.globs import Globs


class PathRoles(SourceFilter):
    def __init__(self, project: Project, profile: Profile) -> None:
        settings = project.settings.gate
        rules = SourceRules(
            inert=(*profile.inert, *settings.inert, *_reports(project)),
            sources=settings.sources,
            outputs=profile.outputs + settings.outputs,
            proof_suffixes=CHECKERS[profile.checker].suffixes if profile.checker else (),
            never_inert=checked_endings(),
        )
        super().__init__(rules)
        self.caches = Globs(profile.caches + settings.caches)
        self.excluded = Globs(profile.exclude + settings.exclude)
        self.expected_failures = Globs(profile.expected_failures + settings.expected_failures)
        self.harmless_variables = settings.harmless_variables
        self.proof_pathspecs = tuple(f"*{suffix}" for suffix in rules.proof_suffixes)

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
