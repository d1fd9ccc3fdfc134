from collections.abc import Sequence
from textwrap import indent
from typing import Annotated

import typer

from agentkit.cli.indexing import refreshed_index
from agentkit.cli.output import JsonFlag, say_json
from agentkit.index.lookup import lookup as look_up
from agentkit.project.project import open_project
from agentkit.review.assumptions import in_words
from agentkit.terminal import say

app = typer.Typer()
_NAMES_SHOWN = 20


# A name may begin with a dash, as `-‿cong` does.
@app.command(
    epilog="Example: agentkit lookup Nat.Properties.+-comm",
    context_settings={"ignore_unknown_options": True},
)
def lookup(
    name: Annotated[str, typer.Argument(help="A full name, or an ending that only one has.")],
    as_json: JsonFlag = False,
) -> None:
    """Show a declaration, its uses, its users and its assumptions."""
    found = look_up(refreshed_index(open_project()), name)
    if as_json:
        say_json(found)
        return
    say(f"{found.name} : {found.type}" if found.type else found.name)
    say(f"{'private ' * found.private}{found.kind} at {found.file}:{found.line}")
    if found.status == "text":
        say("Its file was read as text, so what it uses is a guess. `agentkit index` says why.")
    elif found.status == "parsed":
        say("Its file was read as text, and the checker was not asked.")
    for part in filter(None, (found.doc, found.source)):
        say(f"\n{indent(part, '  ')}")
    say()
    _list("Parameters", found.parameters)
    _list("Its statement uses", found.statement_uses)
    _list("Its definition uses", found.proof_uses)
    _list("Used by", found.used_by)
    assumed = list(map(in_words, found.assumptions))
    _list("Assumes", assumed, limit=len(assumed))
    _list("Assumptions are unknown in", found.unknown)
    if not assumed and not found.unknown:
        say("Nothing that it names rests on a postulate, an unsafe pragma or an unsafe option.")


def _list(heading: str, names: Sequence[str], limit: int = _NAMES_SHOWN) -> None:
    if names:
        say(f"{heading}:")
        say(indent("\n".join(names[:limit]), "  "))
    if len(names) > limit:
        say(f"  and {len(names) - limit:,} more, which `--json` lists")
