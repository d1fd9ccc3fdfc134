"""The tools that read Narya's source text. They start no Narya, except to ask for a hole's goal."""

from pathlib import Path
from typing import Annotated, Literal

from agentkit.checkers.declarations import Declaration, Kind
from agentkit.checkers.narya.commands import split_commands
from agentkit.checkers.narya.imports import read_source
from agentkit.checkers.narya.namespaces import written_name
from agentkit.checkers.narya.tokens import code_tokens
from agentkit.drivers.errors import Refusal
from agentkit.drivers.narya.kept import KeptFile, OpenHole
from agentkit.drivers.narya.questions import open_hole
from agentkit.drivers.narya.timeline import Limits
from agentkit.index.index import Index
from agentkit.index.lookup import near_names
from agentkit.process.task import Task
from agentkit.server.service import Service
from agentkit.server.tools.answers import Answer
from agentkit.server.tools.arguments import Count, Positive, Text, said
from agentkit.server.tools.narya.access import (
    SessionId,
    answer_from_session,
    narya_source,
    open_session,
)
from agentkit.server.tools.narya.answers import describe_command, without_blanks
from agentkit.server.tools.narya.envelope import File, NaryaArguments, narya_tool
from agentkit.server.tools.narya.reasons import NotFound

MAX_RESULTS = 50
MAX_NOT_IMPORTED = 3
_LONGEST_SIGNATURE, _LONGEST_DOC, _LONGEST_COMMAND = 600, 500, 120
_FROM_TEXT = "From source text, so no verdict."
_KINDS: dict[Kind, str] = {"function": "def", "postulate": "axiom"}
_KINDS |= {"data": "data", "codata": "codata", "record": "record"}
_QUOTED = ("import", "export", "section", "option", "notation")


class Search(NaryaArguments, frozen=True, kw_only=True):
    query: Annotated[str, said("Words, or a name or its parts")] = ""
    file: Annotated[File | None, said("Keep what it imports")] = None
    line: Annotated[Positive | None, said("And what is above this")] = None
    session_id: SessionId | None = None
    hole: Annotated[Count | None, said("Rank lemmas for its goal")] = None
    kind: Literal["def", "axiom", "data", "codata", "record"] | None = None
    limit: Positive = 10


class Lookup(NaryaArguments, frozen=True, kw_only=True):
    name: Text
    file: Annotated[File | None, said("In whose worktree")] = None


class Toc(NaryaArguments, frozen=True, kw_only=True):
    file: File


def search(service: Service, task: Task, request: Search) -> Answer:
    file = narya_source(service, request.file)[1] if request.file else None
    if request.session_id:
        file = file or open_session(service, request.session_id).kept.file
    if request.hole is None:
        return _search(service, task, request, file, None)
    if not request.session_id:
        raise Refusal("a `hole` needs a `session_id`", "Pass that of narya_start.")

    def ask(kept: KeptFile) -> Answer:
        return _search(service, task, request, file, open_hole(kept, number, Limits(task)))

    number = request.hole
    return answer_from_session(service, task, request.session_id, ask)


def _search(
    service: Service, task: Task, request: Search, file: Path | None, hole: OpenHole | None
) -> Answer:
    # Searching needs numpy, and a server should start quickly.
    from agentkit.search.imported import Place, search_imported
    from agentkit.search.query import Query, module_of

    query = Query(words=request.query, limit=min(request.limit, MAX_RESULTS))
    if not (query or hole):
        raise Refusal("there is nothing to search for", "Give a `query`, or a session's `hole`.")
    if request.line and not file:
        raise Refusal("a `line` needs a `file`", "Name the file that holds it.")
    catalogue = service.library(str(file or "."), "narya").catalogue(task, file)
    index, place, constants = catalogue.index, None, []
    module = module_of(catalogue, file) if file else None
    if module and hole:
        line = request.line or (hole.command.line if hole.command and not request.file else None)
        constants = _constants(index, module, hole)
        place = Place(module, line, tuple(each.name for each in constants))
    elif module:
        place = Place(module, request.line)
    kinds = [ours for ours, theirs in _KINDS.items() if request.kind in (None, theirs)]
    language = index.language()

    def described(hits: list[tuple[Declaration, float]]) -> list[Answer]:
        return [
            _describe(index, each, cut=True)
            | {"score": round(score, 2)}
            | without_blanks({"import": module and language.import_line(each, module)})
            for each, score in hits
        ]

    beyond = []
    if place:
        imported = {place.module, *index.imported_by(place.module)}
        wider = search_imported(catalogue, query, place._replace(could_import=True), kinds, task)
        beyond = [hit for hit in wider if hit[0].module not in imported]
    return {
        "results": described(search_imported(catalogue, query, place, kinds, task)),
        **without_blanks({"not_imported": described(beyond[:MAX_NOT_IMPORTED])}),
        **without_blanks({"hole_constants": sorted(set(map(written_name, constants)))}),
        "indexed_declarations": catalogue.size,
        **_provenance(catalogue.missing),
    }


def _constants(index: Index, module: str, hole: OpenHole) -> list[Declaration]:
    """Those of the file and its imports that the goal, its context or its statement spells."""
    words = {each.text for each in code_tokens(" ".join((hole.type, *hole.context)))}
    for clause in hole.command.clauses if hole.command else ():
        words.update(each.text for each in clause.statement)
    words -= {entry.partition(" ")[0] for entry in hole.context}  # The variables.
    modules = {module, *index.imported_by(module)}
    found = (each for word in sorted(words) for each in index.ending_in(word))
    return [each for each in found if each.module in modules]


def lookup(service: Service, task: Task, request: Lookup) -> Answer:
    file = narya_source(service, request.file)[1] if request.file else "."
    index, name = service.library(str(file), "narya").index(task), request.name.strip()
    found = index.ending_in(name)
    if not (found := [each for each in found if written_name(each) == name] or found):
        near = [written_name(each) for each in map(index.get, near_names(index, name)) if each]
        similar = f"; similar: {', '.join(dict.fromkeys(near))}" if near else ""
        remedy = "Try narya_search." + " Some files are not indexed yet." * (not index.complete)
        raise NotFound(f"no declaration is named `{name[:80]}`{similar}", remedy)
    declarations = [_describe(index, each) | {"source": index.source(each)} for each in found]
    return {"declarations": declarations, **_provenance(index.missing)}


def toc(service: Service, task: Task, request: Toc) -> Answer:
    file = narya_source(service, request.file)[1]
    commands = [
        {"index": number, **describe_command(each), "end_line": each.end_line}
        | ({"text": _cut(each.text, _LONGEST_COMMAND)} if each.keyword in _QUOTED else {})
        | ({"has_holes": True} if each.clauses and each.holes else {})
        for number, each in enumerate(split_commands(read_source(file.read_bytes())))
    ]
    return {"file": str(file), "commands": commands, "total": len(commands)}


def _describe(index: Index, declaration: Declaration, *, cut: bool = False) -> Answer:
    extent, text = index.syntax(declaration).signature, index.reading(declaration.module).text
    signature = " ".join(text[slice(*extent)].split()) if extent else ""
    signature = signature.removeprefix(next(code_tokens(signature)).text).strip()
    doc = " ".join(declaration.doc.split())
    described = {
        "name": written_name(declaration),
        "kind": _KINDS.get(declaration.kind, "notation"),
        "file": str(index.entries[declaration.module].path),
        "line": declaration.line,
        "signature": _cut(signature, _LONGEST_SIGNATURE) if cut else signature,
    }
    if declaration.end_line != declaration.line:
        described["end_line"] = declaration.end_line
    return described | without_blanks({"doc": _cut(doc, _LONGEST_DOC) if cut else doc})


def _provenance(missing: tuple[str, ...]) -> Answer:
    return {"indexed_from": "source text", "complete": not missing}


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]} …"


TOOLS = {
    "narya_search": narya_tool(
        Search,
        search,
        f"{_FROM_TEXT} Find definitions by words or a name, in names, types and comments. With "
        "`session_id` and `hole`, rank the imported lemmas for that goal.",
    ),
    "narya_lookup": narya_tool(
        Lookup, lookup, f"{_FROM_TEXT} The source and comment of each definition of that name."
    ),
    "narya_toc": narya_tool(
        Toc, toc, f"{_FROM_TEXT} A file's commands, with their lines and holes.", max_items=None
    ),
}
