"""One row for each declaration, with agda-strux's keys and then ours."""

from collections.abc import Iterator
from typing import Any

from agentkit.checkers.declarations import Declaration, Kind
from agentkit.checkers.language import Trees
from agentkit.index.index import Index

ROW_SCHEMA = "agentkit.corpus-row.v1"
TREE_VERSION = "agentkit-tree.v1"
KINDS_WITH_A_BODY = ("function", "macro", "pattern")
# To Agda, a field and a macro are functions.
DEFINITION_KINDS: dict[Kind, str] = {
    "field": "function",
    "macro": "function",
    "pattern": "other",
    "variable": "other",
    "alias": "other",
}


def rows_of(index: Index, trees: Trees, module: str) -> Iterator[dict[str, Any]]:
    """A private renaming has no row: `dependencies` name its original."""
    for each in index.module(module).declarations:
        if not (each.private and each.kind == "alias"):
            yield _row(index, trees, each)


def _row(index: Index, trees: Trees, declaration: Declaration) -> dict[str, Any]:
    holder, _, name = declaration.name.rpartition(".")
    text, clauses = index.reading(declaration.module).text, index.syntax(declaration).clauses
    has_body = bool(clauses) and declaration.kind in KINDS_WITH_A_BODY
    body = None
    if has_body:
        # With each clause's own indentation, on which its later lines depend.
        indents = (each.start - text.rfind("\n", 0, each.start) - 1 for each in clauses)
        body = "\n".join(" " * n + text[a:b] for n, (a, b) in zip(indents, clauses, strict=True))
    return {
        "file": index.entries[declaration.module].file,
        "module": declaration.module,
        "name": declaration.short_name,
        "qname": declaration.name,
        "prettyModule": holder,
        "prettyName": name,
        "prettyQname": declaration.name,
        "type": declaration.type,
        "typeAstVersion": TREE_VERSION,
        "typeAst": trees.statement(declaration).as_json(),
        "kind": "definition",
        "defKind": DEFINITION_KINDS.get(declaration.kind, declaration.kind),
        "dependencies": declaration.statement_uses,
        "astSize": len(declaration.type),
        "body": body,
        "hasBody": has_body,
        "proofDependencies": declaration.proof_uses,
        "declarationKind": declaration.kind,
        "parameters": declaration.parameters,
        "doc": declaration.doc,
        "line": declaration.line,
        "private": declaration.private,
        "parent": declaration.parent,
        "original": declaration.original,
    }
