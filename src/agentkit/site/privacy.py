"""The site shows no more than the settings allow, and says where it shows less."""

from collections.abc import Iterator

import msgspec

from agentkit.problems import Problem
from agentkit.project.project import Project
from agentkit.reports.privacy import disclosure_of, private_name_pattern
from agentkit.runs.calls import CallsRun
from agentkit.runs.kinds import Run
from agentkit.runs.receipt import Receipt
from agentkit.site.documents import Document
from agentkit.site.record import FieldRecord

_RULE = "private-name"
_NAMED = "this names the private repository, and the site would show it. Take the name out."
_CITED_IN_PUBLIC = (
    "this copy was made with the repository's names in it. Delete it, and cite it again."
)


def named_repository(project: Project, record: FieldRecord) -> Iterator[Problem]:
    if not (pattern := private_name_pattern(project)):
        return
    if pattern.search(project.settings.site.title or ""):
        yield Problem(project.settings_path, None, _RULE, _NAMED)
    for document in record.documents:
        if pattern.search(f"{record.repositories.name_of(document.source)}: {document.page}"):
            yield Problem(document.source, None, _RULE, _NAMED)
        # The check of a report has read its text already.
        for line, text in _shown(document) if document.kind != "report" else ():
            if match := pattern.search(text):
                line += text.count("\n", 0, match.start())
                yield Problem(document.source, line, _RULE, _NAMED)
    for run_id, copy in record.runs.items():
        strings = _strings(msgspec.to_builtins(copy.run))
        if copy.run.discloses_names() or any(map(pattern.search, strings)):
            yield Problem(record.run_path(run_id), None, _RULE, _CITED_IN_PUBLIC)


def withheld_content(project: Project, record: FieldRecord) -> Iterator[Problem]:
    """The project's own runs that were cited before `reports.include_content` was turned on."""
    if not disclosure_of(project).content:
        return
    name = project.checkout.name()
    for run_id, copy in record.runs.items():
        if copy.run.project == name and _is_bare(copy.run):
            message = f"this copy has no content. `agentkit runs cite --renew {run_id}` adds it."
            yield Problem(record.run_path(run_id), None, "content-withheld", message, "warning")


def _is_bare(run: Run) -> bool:
    if isinstance(run, CallsRun):
        return bool(run.log) and not any(call.arguments or call.result for call in run.log)
    diagnostics = run.diagnostics if isinstance(run, Receipt) else ()
    return bool(diagnostics) and not any(each.message for each in diagnostics)


def _shown(document: Document) -> Iterator[tuple[int, str]]:
    yield 1, document.summary
    for token in document.tokens:
        if token.type in ("fence", "code_block") and token.map:
            yield token.map[0] + (2 if token.type == "fence" else 1), token.content
    for block in document.blocks:
        yield block.line, block.text
        for child in document.tokens[block.index].children or ():
            yield block.line, str(child.attrs.get("href", ""))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
