"""What every kind of page is made with, and the lists that stand behind figures."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from agentkit.rendering import render
from agentkit.runs.kinds import Run
from agentkit.site.documents import Document
from agentkit.site.links import Links
from agentkit.site.page import Page, address
from agentkit.site.pages import widgets
from agentkit.site.pages.provenance import Origin, origin_of
from agentkit.site.record import FieldRecord
from agentkit.terminal import counted

ROWS_PER_PAGE = 250


class Row(NamedTuple):
    """A run, and what it adds to a figure."""

    run: Run
    share: str = ""


class Kit:
    def __init__(self, record: FieldRecord, links: Links, overrides: Sequence[Path]) -> None:
        self.record = record
        self.links = links
        self.pages: dict[str, Page] = {}
        self._overrides = overrides
        self._cells: dict[str, Markup] = {}

    def add(
        self,
        template: str,
        name: str,
        title: str,
        source: Path | None = None,
        searchable: bool = False,
        date: str | None = None,
        **values: Any,
    ) -> str:
        """Make a page, and return its address."""
        body = render(
            f"site/{template}.html.j2",
            self._overrides,
            ui=widgets,
            counted=counted,
            title=title,
            cited_by=list(map(self.document_link, self.links.cited_by.get(name, ()))),
            **values,
        )
        self.pages[name] = Page(name, title, body, source, searchable, date)
        return address(name)

    def add_document(self, template: str, document: Document, **values: Any) -> None:
        sections = [each for each in document.headings.values() if each.level in (2, 3)]
        self.add(
            template,
            document.page,
            document.title,
            document.source,
            searchable=True,
            document=document,
            prose=self.links.prose[document],
            sections=sections if len(sections) > 2 else [],
            file=self.file_link(document.source, linked=not document.is_guidance),
            runs=[self.record.runs[each].run for each in self.links.runs_cited.get(document, ())],
            **values,
        )

    def add_list(
        self, name: str, title: str, rows: Sequence[Row], column: str = "", **values: Any
    ) -> str:
        """List runs, the newest first."""
        rows = sorted(rows, key=lambda row: (row.run.started, row.run.id), reverse=True)
        cells = [(self._cells_of(row.run), row.share) for row in rows]
        return self.add_paged("list", name, title, cells, ROWS_PER_PAGE, column=column, **values)

    def add_paged(
        self,
        template: str,
        name: str,
        title: str,
        items: Sequence[object],
        size: int,
        **values: Any,
    ) -> str:
        """Show the items on as many pages as they need, and return the address of the first."""
        starts = range(0, len(items) or 1, size)
        # No slug holds a tilde, so these are the name of no other page.
        names = [name, *(f"{name}~{number}" for number in range(2, len(starts) + 1))]
        for start, current in zip(starts, names, strict=True):
            pager = [
                (number, address(each), each == current) for number, each in enumerate(names, 1)
            ]
            shown = items[start : start + size]
            self.add(template, current, title, items=shown, total=len(items), pager=pager, **values)
        return address(name)

    def origin(self, project: str | None, commit: str | None = None) -> Origin:
        return origin_of(self.record.repositories, project, commit)

    def document_link(self, document: Document) -> Markup:
        link = widgets.link(document.title, address(document.page))
        return link + " " + widgets.badge("scripted") if self.is_scripted(document) else link

    def file_link(self, path: Path, linked: bool = True) -> Markup:
        name = Markup("<code>{}</code>").format(self.record.repositories.name_of(path))
        url = self.record.repositories.url_of(path) if linked else None
        return widgets.link(name, url) if url else name

    def is_scripted(self, document: Document) -> bool:
        result = self.record.reports.get(document)
        return result is not None and any(run.scripted for run in result.runs)

    def _cells_of(self, run: Run) -> Markup:
        if run.id not in self._cells:
            self._cells[run.id] = Markup("<td>{}</td><td>{}</td><td>{}</td>").format(
                widgets.run_link(run), widgets.day(run.started), widgets.result(run)
            )
        return self._cells[run.id]


def scoped(name: str, title: str, scripted: bool) -> tuple[str, str]:
    """The name and title of a list behind one of the two overviews."""
    return (
        (f"lists/scripted/{name}", f"{title} (scripted)") if scripted else (f"lists/{name}", title)
    )
