"""The kinds of run. What differs between them is in each kind's `Record` subclass."""

from typing import get_args

from agentkit.runs.benchmark import BenchmarkRun
from agentkit.runs.calls import CallsRun
from agentkit.runs.identity import GENERATED_RUN_ID
from agentkit.runs.proof import ProofRun
from agentkit.runs.receipt import Receipt
from agentkit.runs.review import ReviewRun

# The table: add a new kind here. The site lists the kinds in this order.
Run = Receipt | ReviewRun | ProofRun | CallsRun | BenchmarkRun

KINDS: dict[str, type[Run]] = {kind.__struct_config__.tag: kind for kind in get_args(Run)}
"""By the name that is stored as `kind`, starts a generated ID, and names the site's template."""


def kind_of_id(run_id: str) -> type[Run] | None:
    """The kind that generates such IDs. None for a free-form ID, or one of an unknown kind."""
    match = GENERATED_RUN_ID.fullmatch(run_id)
    return KINDS.get(match["kind"]) if match else None
