"""With `reports.visibility: private`, nothing that the site shows may name the repository."""

import re
from collections.abc import Iterator

from agentkit.files import read_text
from agentkit.project.project import Project
from agentkit.runs.encoding import MAX_RUN_BYTES
from agentkit.site.documents import Document
from agentkit.site.problems import Problem
from agentkit.site.record import FieldRecord

_MESSAGE = "this names the private repository, and the site would show it. Take the name out."
_CITED_IN_PUBLIC = (
    "this run was cited with the repository's names in it. Delete the copy, and cite it again."
)


def named_repository(project: Project, record: FieldRecord) -> Iterator[Problem]:
    if project.settings.reports.visibility != "private":
        return
    name = re.escape(project.checkout.name().rpartition("/")[2])
    pattern = re.compile(rf'(?i)(?<![^\W_]){name}(?![^\W_]|":)')
    if pattern.search(record.title):
        yield Problem(project.settings_path, None, "private-name", _MESSAGE)
    for document in record.documents:
        file = record.repositories.name_of(document.source)
        for line, text in ((1, f"{file} {document.page}"), *_shown(document)):
            if match := pattern.search(text):
                line += text.count("\n", 0, match.start())
                yield Problem(document.source, line, "private-name", _MESSAGE)
    for run_id, copy in record.runs.items():
        path = record.run_path(run_id)
        if copy.run.project or pattern.search(read_text(path, MAX_RUN_BYTES)):
            yield Problem(path, None, "private-name", _CITED_IN_PUBLIC)


def _shown(document: Document) -> Iterator[tuple[int, str]]:
    yield 1, f"{document.title} {document.summary}" if document.kind == "skill" else ""
    for token in document.tokens:
        if token.type in ("fence", "code_block") and token.map:
            yield token.map[0] + (2 if token.type == "fence" else 1), token.content
    for block in document.blocks:
        yield block.line, block.text
        for child in document.tokens[block.index].children or ():
            yield block.line, str(child.attrs.get("href", ""))
