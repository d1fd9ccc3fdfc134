"""Field reports that lie in the repository, but not where its settings say."""

from collections import Counter
from pathlib import Path

from agentkit.problems import Problem
from agentkit.project.checkout import SETTINGS_FILE
from agentkit.project.git import ask_git
from agentkit.project.project import Project
from agentkit.reports.discovery import DATED, report_paths
from agentkit.terminal import counted

_HEADER_FIELD = r"^[-+*] +\**Tools called\**:"


def folders_of_reports(root: Path) -> Counter[Path]:
    """How many each holds. A folder with settings of its own is another project's."""
    search = ("grep", "--untracked", "-lziE", _HEADER_FIELD, "--", ":(glob)**/[12]*.md")
    paths = [root / name for name in (ask_git(root, *search) or "").split("\0") if name]
    return Counter(
        path.parent
        for path in paths
        if DATED.match(path.name)
        and not any(
            (root / above / SETTINGS_FILE).exists() for above in path.relative_to(root).parents[:-1]
        )
    )


def stray_reports(project: Project) -> list[Problem]:
    """Errors where the reports folder has none, since then the whole record is overlooked."""
    home = project.reports_folder
    if project.home != project.root or not home.is_relative_to(project.root):
        return []
    found = folders_of_reports(project.root)
    return [
        Problem(
            project.settings_path,
            None,
            "reports-elsewhere",
            f"{(name := folder.relative_to(project.root))} holds {counted(count, 'report')}, but "
            f"only {project.settings.reports.folder} is read. Set `reports.folder: {name}`, or "
            "move them there with their runs.",
            "warning" if home.is_dir() and report_paths(home) else "error",
        )
        for folder, count in sorted(found.items())
        if not folder.is_relative_to(home)
    ]
