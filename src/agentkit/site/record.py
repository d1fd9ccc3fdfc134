"""Everything that a site is built from. The local store is no part of it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from agentkit.errors import FileError, NewerFormatError
from agentkit.files import read_text
from agentkit.problems import Problem
from agentkit.project.project import Project
from agentkit.reports.adrs import (
    SUBMITTED_FOLDER,
    Adr,
    adr_folders,
    own_adr_folder,
    passed_over,
    read_adrs,
)
from agentkit.reports.checking import check_reports
from agentkit.reports.discovery import report_paths, unread_files
from agentkit.reports.document import MAX_NESTING
from agentkit.reports.placeholders import has_placeholder
from agentkit.reports.privacy import PRIVATE_REPOSITORY
from agentkit.reports.results import CheckedReport
from agentkit.runs.cited import AlteredRunError, CitedRun, CitedRuns
from agentkit.site.authors import read_authors
from agentkit.site.documents import Document, first_heading, parse_page
from agentkit.site.guidance import guidance_files, read_guidance
from agentkit.site.output import MANIFEST
from agentkit.site.page import slug
from agentkit.site.repositories import Repositories

_UNNAMED = "Field record"
_RUN_RULES = {AlteredRunError: "run-altered", NewerFormatError: "run-newer"}


@dataclass
class FieldRecord:
    repositories: Repositories
    runs_folder: Path
    title: str = _UNNAMED
    own: str = ""
    """The project's repository, as its ADRs are filed."""
    runs: dict[str, CitedRun] = field(default_factory=dict)
    """Oldest first."""
    reports: dict[Document, CheckedReport] = field(default_factory=dict)
    adrs: dict[Document, Adr] = field(default_factory=dict)
    guidance: list[Document] = field(default_factory=list)
    pages: list[Document] = field(default_factory=list)
    authors: dict[Path, str] = field(default_factory=dict)
    is_shared: bool = False
    """It is a repository of its own, so the proofs are elsewhere."""
    problems: list[Problem] = field(default_factory=list)

    @property
    def documents(self) -> list[Document]:
        return [*self.reports, *self.adrs, *self.guidance, *self.pages]

    def run_path(self, run_id: str) -> Path:
        return self.runs_folder / f"{run_id}.json"


def read_record(project: Project) -> FieldRecord:
    cited = CitedRuns(project.reports_folder)
    record = FieldRecord(Repositories(project), cited.folder)
    checked = check_reports(project, report_paths(project.reports_folder), local=False)
    _read_runs(record, cited, checked)
    name = _repository_name(project, checked)
    record.own = name or ("this project" if _is_private(project) else project.checkout.name())
    record.title = project.settings.site.title or name or _UNNAMED
    for result in sorted(checked, key=_time_of):
        taken = {document.page for document in record.reports}
        record.reports[_report_document(project, result, taken)] = result
        record.problems += (error.in_file(result.report.path) for error in result.errors)
    folder = project.reports_folder
    record.authors = read_authors(record.repositories.root_of(folder), folder)
    record.is_shared = project.settings.reports.shared
    _read_adrs(record, project)
    if _shows(project, project.settings.site.instructions):
        record.guidance += read_guidance(project.root)
    record.pages += _read_pages(project, {each.source for each in record.documents})
    record.problems += unread_files(folder, [each.source for each in record.documents])
    record.problems += _linked_from_outside(record)
    record.problems += _nested_too_deeply(record)
    return record


def content_paths(project: Project) -> list[Path]:
    """Where the reports, runs, ADRs and pages lie."""
    return [
        project.reports_folder,
        own_adr_folder(project),
        project.root / SUBMITTED_FOLDER,
        *map(project.path, project.settings.adrs.others.values()),
        *_page_roots(project),
    ]


def input_paths(project: Project) -> list[Path]:
    """The files and folders that `read_record` may read."""
    return [
        project.settings_path,
        *content_paths(project),
        *guidance_files(project.root),
        *project.template_overrides,
    ]


def report_date(result: CheckedReport) -> str:
    return result.report.date


def stated_repository(result: CheckedReport) -> str | None:
    stated = result.report.header.get("Repository")
    return stated.value.strip("` ") if stated else None


def _is_private(project: Project) -> bool:
    return project.settings.reports.visibility == "private"


def _shows(project: Project, setting: bool | None) -> bool:
    return not _is_private(project) if setting is None else setting


def _repository_name(project: Project, checked: list[CheckedReport]) -> str | None:
    """Never a folder's name, which differs from clone to clone."""
    if _is_private(project):
        return None
    if "/" in (hosted := project.checkout.name()):
        return hosted
    stated = {name for name in map(stated_repository, checked) if name and " " not in name}
    stated -= project.settings.adrs.others.keys()
    return stated.pop() if len(stated) == 1 else None


def _read_runs(record: FieldRecord, cited: CitedRuns, checked: list[CheckedReport]) -> None:
    copies = [copy for result in checked for copy in result.copies]
    for run_id in cited.ids():
        try:
            copies += filter(None, [cited.find(run_id)])
        except FileError as error:
            rule = _RUN_RULES.get(type(error), "run-damaged")
            record.problems.append(Problem.of(error, rule))
    copies.sort(key=lambda copy: (copy.run.started, copy.run.id))
    record.runs = {copy.run.id: copy for copy in copies}


def _time_of(result: CheckedReport) -> tuple[str, float]:
    """Its date, and within a day the time of its last run."""
    return report_date(result), max((run.started.timestamp() for run in result.runs), default=0)


def _report_document(project: Project, result: CheckedReport, taken: set[str]) -> Document:
    page = f"reports/{slug(result.report.path.stem)}"
    while page in taken:
        page += "-too"
    stated = stated_repository(result)
    is_own = _is_private(project) and (stated or "").lower() == PRIVATE_REPOSITORY
    return Document(
        kind="report",
        source=result.report.path,
        page=page,
        title=result.report.title.replace("`", ""),
        tokens=result.report.tokens,
        repository=None if is_own else stated,
    )


def _read_adrs(record: FieldRecord, project: Project) -> None:
    own, *others = adr_folders(project)
    shown = [own] if _shows(project, project.settings.site.adrs) else []
    for folder in (*shown, *others):
        try:
            adrs = read_adrs(folder)
        except FileError as error:
            record.problems.append(Problem.of(error, "bad-adr"))
            continue
        record.problems += passed_over(folder, adrs)
        owner = [] if folder is own else folder.repository.split("/")
        for adr in adrs:
            parts = adr.path.relative_to(folder.path).with_suffix("").parts
            document = Document(
                kind="adr",
                source=adr.path,
                page="/".join(["adrs", *map(slug, (*owner, *parts))]),
                title=f"{adr.label}: {adr.title.replace('`', '')}",
                tokens=adr.tokens,
                repository=None if folder is own else folder.repository,
                submitted_root=folder.path if folder.submitted else None,
            )
            record.adrs[document] = adr
            record.problems += _left_to_write(document)


def _left_to_write(document: Document) -> Iterator[Problem]:
    for block in document.blocks:
        if has_placeholder(block.text):
            message = "FILL marks text that is left for you to write."
            yield Problem(document.source, block.line, "fill-left", message)


def _page_roots(project: Project) -> list[Path]:
    named = project.settings.site.pages
    return [project.reports_folder / "pages"] if named is None else list(map(project.path, named))


def _read_pages(project: Project, shown: set[Path]) -> Iterator[Document]:
    """A folder that also holds the reports or the ADRs gives only its other pages."""
    taken = set()
    for root in _page_roots(project):
        if not root.exists() and project.settings.site.pages:
            problem = f"`site.pages` names {root}, which does not exist"
            raise FileError(project.settings_path, None, problem, "Correct the path.")
        for path in [root] if root.is_file() else _markdown_under(root):
            if path in shown:
                continue
            parts = path.relative_to(root.parent if root.is_file() else root).with_suffix("").parts
            page = "/".join(["pages", *map(slug, parts)])
            while page in taken:
                page += "-too"
            shown.add(path)
            taken.add(page)
            _, tokens = parse_page(read_text(path))
            title = (first_heading(tokens) or path.stem).replace("`", "")
            yield Document(kind="page", source=path, page=page, title=title, tokens=tokens)


def _markdown_under(folder: Path) -> Iterator[Path]:
    """Neither hidden files nor pages that agentkit generated."""
    if not (folder / MANIFEST).exists():
        for path in sorted(folder.glob("[!.]*")):
            if path.suffix == ".md":
                yield path
            elif path.is_dir() and not path.is_symlink():
                yield from _markdown_under(path)


def _linked_from_outside(record: FieldRecord) -> Iterator[Problem]:
    """A symbolic link in a pull request must not publish a file of the machine that builds."""
    for document in record.documents:
        path, real = document.source, document.source.resolve()
        # These are links to a configuration repository by design.
        if document.kind == "instruction" or (document.kind, real.name) == ("skill", path.name):
            continue
        if not real.is_relative_to(record.repositories.root_of(path.parent)):
            message = "a link to a file outside its repository. Put the file itself here."
            yield Problem(path, 1, "outside-file", message)


def _nested_too_deeply(record: FieldRecord) -> Iterator[Problem]:
    """The parser would drop the deepest text without a word."""
    for document in record.documents:
        if deep := next((x.map for x in document.tokens if x.level > MAX_NESTING and x.map), None):
            message = f"lists or quotations are nested more than {MAX_NESTING // 2} deep."
            yield Problem(document.source, deep[0] + 1, "too-deep", f"{message} Flatten them.")
