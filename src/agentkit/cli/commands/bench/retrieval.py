from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from agentkit.cli.output import JsonFlag, say_json
from agentkit.errors import AgentkitError
from agentkit.project.project import open_project
from agentkit.terminal import counted, say

if TYPE_CHECKING:
    from agentkit.bench.comments import PlainWords
    from agentkit.bench.retrieval import Retrieval

app = typer.Typer()


@app.command(epilog="Example: agentkit bench retrieval --skip Legacy --fit weights.json")
def retrieval(
    library: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Ask of this dependency's lemmas; else the project's."),
    ] = None,
    skip: Annotated[
        list[str] | None,
        typer.Option(metavar="MODULE", help="Ask nothing of this module, or those beneath it."),
    ] = None,
    count: Annotated[int, typer.Option(metavar="N", min=1, help="Ask at most this many.")] = 1500,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Picks the lemmas.")] = 0,
    fit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write weights fitted on these lemmas.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure how many of each proof's lemmas search finds from its statement, beside baselines."""
    from agentkit.bench.comments import measure_comments
    from agentkit.bench.retrieval import asked_modules, measure_retrieval
    from agentkit.cli.indexing import shown_task
    from agentkit.cli.searching import refreshed_catalogue
    from agentkit.search.weights import write_weights

    catalogue = refreshed_catalogue(open_project())
    modules = asked_modules(catalogue.index, library, skip or ())
    with shown_task() as task:
        premises = measure_retrieval(catalogue, modules, count, seed, task)
        task.activity = "Searching by comments"
        words = measure_comments(catalogue, modules, count, seed)
    if fit:
        if premises.fitted is None:
            raise AgentkitError("no feature found any premise to fit on", "Use a larger library.")
        write_weights(fit, premises.fitted)
    if as_json:
        say_json({**msgspec.structs.asdict(premises), "plain_words": words})
        return
    _print(premises, words)
    if fit:
        say(f"Wrote {fit}. To search with it, set `search.weights` in agentkit.yaml.")


def _print(premises: "Retrieval", words: "PlainWords | None") -> None:
    say(
        f"{counted(premises.queries, 'lemma')} of {counted(premises.modules, 'module')}, each with "
        f"{premises.premises} premises among {premises.candidates:,} candidates on average."
    )
    width = max(len(each.name) for each in premises.methods)
    say(f"{'':{width}}  {'Recall at 10 [95%]':20}  Other files  The ranker's lead [95%]")
    for position, each in enumerate(premises.methods):
        elsewhere = "-" if each.other_files is None else f"{each.other_files:.3f}"
        lead = each.ranker_lead if position else ""
        say(f"{each.name:{width}}  {each.recall}  {elsewhere:11}  {lead}".rstrip())
    if words:
        say(
            f"Plain words, hit at 10, for {counted(words.queries, 'comment')} among "
            f"{counted(words.candidates, 'declaration')}: {words.hits}; BM25 {words.bm25}."
        )
    if premises.unresolved:
        modules = counted(premises.unresolved, "module")
        say(f"The uses in {modules} were guessed from their text.")
