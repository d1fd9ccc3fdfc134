"""Building the evidence site: read the record, make the pages, check them, and only then write."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from agentkit.problems import Problem
from agentkit.project.project import Project
from agentkit.reports.strays import stray_reports
from agentkit.resources import shipped
from agentkit.runs.store import Store
from agentkit.site import engine
from agentkit.site.links import Links
from agentkit.site.output import files_under, fill_folder, owned_files
from agentkit.site.page import Layout, Page, as_markdown
from agentkit.site.pages.decisions import add_decisions
from agentkit.site.pages.kit import Kit
from agentkit.site.pages.overview import add_overview
from agentkit.site.pages.reports import add_reports
from agentkit.site.pages.runs import add_runs
from agentkit.site.pages.texts import add_texts
from agentkit.site.privacy import named_repository, withheld_content
from agentkit.site.problems import refuse_errors
from agentkit.site.record import read_record
from agentkit.site.scanning import Scanner

_ASSETS = ("agentkit.css", "replay.js", "theme.css", "theme.js", "iframe-worker.js", "mark.svg")


class Watcher:
    """Hears how a build goes. This one does nothing about it."""

    @contextmanager
    def stage(self, name: str, total: int | None = None) -> Iterator[Callable[[], None]]:
        """Lasts as long as the stage. What it yields is called for each of `total` steps."""
        yield lambda: None

    def warning(self, problem: Problem) -> None:
        pass


@dataclass(frozen=True)
class Draft:
    """Pages that passed every check, and have been written nowhere yet."""

    project: Project
    title: str
    pages: dict[str, Page]
    scanner: Scanner

    def markdown(self) -> dict[str, bytes]:
        """The files for a folder within another site."""
        return self._files(Layout(guest=True))

    def mkdocs_project(self) -> dict[str, bytes]:
        files = self._files(Layout(guest=False))
        configuration = engine.configuration(self.title, self.pages)
        return {"mkdocs.yml": configuration} | {f"docs/{name}": files[name] for name in files}

    def _files(self, layout: Layout) -> dict[str, bytes]:
        files = {
            f"{layout.stem(name)}.md": as_markdown(page, layout, self.pages).encode()
            for name, page in self.pages.items()
        }
        folders = (*self.project.template_overrides, shipped("templates"))
        for name in _ASSETS:
            paths = (folder / "site/assets" / name for folder in folders)
            files[f"assets/{name}"] = next(filter(Path.is_file, paths)).read_bytes()
        return files


def build_site(project: Project, out: Path | None = None, watcher: Watcher | None = None) -> Path:
    """Build the site and return its folder, by default one in the local store."""
    out = out or default_folder(project)
    owned_files(out)
    write_site(draft_site(project, watcher), out, watcher)
    return out


def default_folder(project: Project) -> Path:
    """Where `git status` never sees it, and no site of the project's own can be."""
    return Store(project.checkout).root / "site"


def draft_site(project: Project, watcher: Watcher | None = None) -> Draft:
    """Raises `SiteRefusedError`, with every error that the record has."""
    watcher = watcher or Watcher()
    with watcher.stage("Checking the reports and runs"):
        record = read_record(project)
        links = Links(record)
        problems = [*record.problems, *links.problems, *named_repository(project, record)]
        problems += [*stray_reports(project), *withheld_content(project, record)]
        refuse_errors(problems)
    with watcher.stage("Writing the pages"):
        kit = Kit(record, links, project.template_overrides)
        for add in (add_reports, add_runs, add_decisions, add_texts, add_overview):
            add(kit)
        scanner = Scanner()
        problems += scanner.scan_pages(kit.pages.values(), project.settings_path)
    for warning in refuse_errors(problems):
        watcher.warning(warning)
    return Draft(project, record.title, kit.pages, scanner)


def write_site(draft: Draft, out: Path, watcher: Watcher | None = None) -> None:
    watcher = watcher or Watcher()
    with tempfile.TemporaryDirectory(prefix="agentkit-") as scratch:
        with watcher.stage("Running MkDocs", engine.STEPS_PER_PAGE * len(draft.pages)) as step:
            fill_folder(Path(scratch), draft.mkdocs_project())
            site = engine.run_mkdocs(Path(scratch), step)
        with watcher.stage("Scanning the site"):
            (site / ".nojekyll").touch()
            files = {name: site / name for name in files_under(site)}
            refuse_errors(draft.scanner.scan_built(files))
            fill_folder(out, files)
