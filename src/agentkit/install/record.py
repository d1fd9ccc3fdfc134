"""The install of a record: a repository with other projects' reports, and no proofs to gate."""

import os

from agentkit.errors import AgentkitError
from agentkit.install.choices import Choices, Values
from agentkit.install.pieces.base import Keys
from agentkit.project.project import Project
from agentkit.reports.strays import folders_of_reports
from agentkit.toolchain.detect import gate_setup


def record_values(project: Project, choices: Choices, is_private: bool, is_first: bool) -> Values:
    """The settings that make this a record, where it is asked to be one or plainly is."""
    if choices.record and (is_private or choices.gate):
        raise AgentkitError(
            "a record is shared and has no gate", "Leave out --record, or --private and --gate."
        )
    may_guess = (is_first or choices.ci) and not (is_private or choices.gate or choices.clients)
    if project.settings.reports.shared or not (choices.record or may_guess):
        return {}
    setup = gate_setup(project)
    if not choices.record and (setup.commands or setup.profile.checker):
        return {}
    folders = folders_of_reports(project.root)
    if not (choices.record or folders):
        return {}
    values: dict[Keys, object] = {("reports", "shared"): True}
    if folders and not any(each.is_relative_to(project.reports_folder) for each in folders):
        values["reports", "folder"] = os.path.relpath(
            os.path.commonpath(list(folders)), project.root
        )
    return values
