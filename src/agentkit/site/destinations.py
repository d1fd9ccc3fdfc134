"""Where a link that an author wrote leads: to a page, out of the site, or nowhere."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from agentkit.reports.facts.links import is_bound
from agentkit.site.documents import Document
from agentkit.site.page import address, run_page
from agentkit.site.prose import Target
from agentkit.site.record import FieldRecord

_ALLOWED = re.compile(r"(?i)https?://|mailto:")
_ANY_OTHER_SCHEME = re.compile(r"(?i)[a-z][a-z0-9+.-]*:|//")


class Destination(NamedTuple):
    target: Target
    page: str | None = None
    run_id: str | None = None
    fault: str | None = None


class Destinations:
    def __init__(self, record: FieldRecord) -> None:
        self._record = record
        self._documents = {document.source: document for document in record.documents}
        self._adr_pages: dict[str, list[str]] = {}
        for adr in record.adrs:
            self._adr_pages.setdefault(adr.source.name, []).append(adr.page)

    def of(self, document: Document, href: str) -> Destination:
        if _ALLOWED.match(href):
            # An ADR on its code host keeps that address, and still gets its backlink.
            name = unquote(href.partition("#")[0].rpartition("/")[2])
            pages = self._adr_pages.get(name, [])
            return Destination(Target(href), pages[0] if len(pages) == 1 else None)
        if _ANY_OTHER_SCHEME.match(href):
            return Destination(Target(None, "Only web and mail addresses become links"))
        name, _, fragment = href.partition("#")
        name, fragment = unquote(name.partition("?")[0]), unquote(fragment)
        root = document.submitted_root or self._record.repositories.root_of(document.source.parent)
        # As on a code host, a leading slash stands for the top of the repository.
        base = root if name.startswith("/") else document.source.parent
        path = Path(os.path.normpath(base / name.lstrip("/"))) if name else document.source
        if cited := self._documents.get(path):
            return _in_document(cited, fragment)
        # A report may carry its runs in its own file, and bind a figure to their sum.
        is_a_fact = document.kind == "report" and is_bound(href)
        if is_a_fact and path.name == "runs":
            return Destination(Target(None, "Of the cited runs together"))
        if path.stem in self._record.runs and (
            is_a_fact or path == self._record.run_path(path.stem)
        ):
            return Destination(Target(address(run_page(path.stem))), run_id=path.stem)
        if root not in path.parents:
            # Whether it exists depends on the machine, so nothing is looked up.
            return Destination(Target(None, "Outside this site"))
        if document.submitted_root:
            return self._project_file(document, path.relative_to(root), fragment)
        if not os.path.lexists(path):
            return _dead(f"the link leads to `{name}`, and there is no such file.")
        return self._repository_file(document, path, fragment)

    def _project_file(self, document: Document, name: Path, fragment: str) -> Destination:
        """A file that stayed behind in the project, where it cannot be checked."""
        url = self._record.repositories.project_url(document.repository or "")
        href = url and f"{url}/blob/HEAD/{quote(str(name))}" + (fragment and f"#{quote(fragment)}")
        return Destination(Target(href, f"{name}, in {document.repository}"))

    def _repository_file(self, document: Document, path: Path, fragment: str) -> Destination:
        repositories = self._record.repositories
        # A skill's own files may never have been committed.
        url = None if document.kind == "skill" else repositories.url_of(path)
        href = f"{url}#{quote(fragment)}" if url and fragment else url
        return Destination(Target(href, f"{repositories.name_of(path)}, in the repository"))


def _in_document(cited: Document, fragment: str) -> Destination:
    if (anchor := cited.anchor_at(fragment)) is None:
        return _dead(
            f"the link leads to `#{fragment}`, and {cited.source.name} has no such heading."
        )
    return Destination(Target(address(cited.page, anchor)), cited.page)


def _dead(fault: str) -> Destination:
    return Destination(Target(None), fault=fault)
