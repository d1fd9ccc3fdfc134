"""The dataset card: what a stranger needs in order to use, cite and rebuild a corpus."""

from typing import Any

_FIELDS = """\
## Rows

One JSON object a line: modules in order of name, and declarations in their file's order.

These keys mean what they do in an agda-strux corpus: `file`, `module`, `name`, `prettyModule`,
`prettyName`, `kind`, `defKind`, `astSize` and `hasBody`. These differ:

| Key | Here | In agda-strux |
|---|---|---|
| `type` | As written, without the enclosing `parameters`. Where none is written, as Agda \
prints it; empty if Agda cannot be asked | Elaborated, with qualified names |
| `typeAst` | A tree of the written type: `head`, `arguments`, `binds` and `visibility`. See \
`typeAstVersion` | Agda's internal syntax |
| `body` | The clauses as written, with their `where` blocks | The elaborated term |
| `dependencies` | What the type and the parameters name, as Agda resolved it | Words of the \
printed type |
| `qname`, `prettyQname` | Equal, and unique: the second of one name ends in `@2` | Not unique |

Added: `proofDependencies` (what the body names), `declarationKind`, `parameters`, `doc`, `line`,
`private`, `parent` and `original` (of a renaming or an instantiated re-export).

Absent: `bodyRefs`; hidden and instance arguments that the source does not write; and rows for what
Agda generates, such as the helpers of `with` and of pattern lambdas. So row counts and digests
cannot be compared with agda-strux's. The provenance has no `flakeInputs`, and names its producer
by version instead of by commit.

## Rebuilding it

Check out the commit, and run `agentkit corpus export DIR` with the same versions of agentkit, of
the checker and of the libraries. The digest is that of the uncompressed `corpus.jsonl`.
"""


def card(provenance: dict[str, Any], toolchain: str, coverage: dict[str, Any]) -> str:
    corpus, source, summary = provenance["corpus"], provenance["source"], coverage["summary"]
    dirty = ", with uncommitted changes" if source["workingTreeDirty"] else ""
    licences = [f"{_code(words)}, in {_code(name)}" for name, words in source["licences"].items()]
    libraries = provenance["toolchain"]["agdaLibraries"]
    facts = {
        "Source": _code(source["remote"]),
        "Commit": _code(source["commit"]) + dirty,
        "Licence": "; ".join(licences) or "Unknown: the repository has no licence file",
        "Toolchain": f"{toolchain}, agentkit {provenance['producer']['version']}",
        "Libraries": ", ".join(map(_code, libraries)),
        "Rows": f"{corpus['rows']:,}",
        "Modules": f"{summary['succeeded']:,} of {summary['attempted']:,}",
        "SHA-256": _code(corpus["sha256"]),
    }
    lines = [f"# Corpus of {_code(corpus['library'])}", ""]
    lines += [f"- **{name}:** {value}" for name, value in facts.items()]
    if coverage["failures"]:
        lines += [
            "",
            "These modules did not check, and have no rows. `coverage.json` says why.",
            "",
        ]
        lines += [f"- {_code(each['module'])}" for each in coverage["failures"]]
    return "\n".join([*lines, "", _FIELDS])


def _code(text: str) -> str:
    return f"`{text.replace('`', chr(39))}`"
