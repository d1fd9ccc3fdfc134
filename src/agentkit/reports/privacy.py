"""What a project lets its reports and cited runs disclose."""

from agentkit.project.project import Project
from agentkit.runs.redaction import Disclosure


def disclosure_of(project: Project) -> Disclosure:
    settings = project.settings.reports
    public = settings.visibility == "public"
    # Arguments and results are full of names, so a private project discloses neither.
    return Disclosure(names=public, content=public and settings.include_content)
