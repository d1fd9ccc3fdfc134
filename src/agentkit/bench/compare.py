"""Two runs, paired by obligation."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from agentkit.bench.paired import SIGNIFICANCE, Pairs
from agentkit.errors import AgentkitError
from agentkit.runs.benchmark import Attempt, BenchmarkRun

DEFAULT_DIFFERENCE = 0.05
"""The difference to size a suite for, where the runs show none."""


class Side(Struct, frozen=True, kw_only=True):
    id: str
    solved: int
    """Among the pairs."""
    alone: tuple[str, ...]
    """The obligations that only this run solved."""
    control: bool
    scripted: bool


class Comparison(Struct, frozen=True, kw_only=True):
    first: Side
    second: Side
    pairs: int
    difference: float
    """The second's share of solves, less the first's."""
    interval: tuple[float, float]
    p_value: float
    significant: bool
    sized_for: float
    needed: int
    """The pairs that it takes to show a true difference of `sized_for`."""
    too_small: bool
    """No difference was shown, and one of `sized_for` might well have been missed."""
    left_out: dict[str, list[str]]
    """Obligations, by the reason why they make no pair."""
    cautions: tuple[str, ...]


def compare(first: BenchmarkRun, second: BenchmarkRun, sized_for: float | None) -> Comparison:
    ours, theirs = _by_obligation(first), _by_obligation(second)
    paired, left_out = [], dict[str, list[str]]()
    for name in ours | theirs:
        if reason := _why_no_pair(ours.get(name), theirs.get(name)):
            left_out.setdefault(reason, []).append(name)
        else:
            paired.append(name)
    if not paired:
        reasons = ", ".join(f"{len(names)} {reason}" for reason, names in left_out.items())
        raise AgentkitError(
            f"`{first.id}` and `{second.id}` measured no obligation in common: {reasons}",
            "Run both solvers on the same suite.",
        )
    one, other = _side(first, paired, ours, theirs), _side(second, paired, theirs, ours)
    pairs = Pairs(len(paired), len(one.alone), len(other.alone))
    sized_for = sized_for or abs(pairs.difference) or DEFAULT_DIFFERENCE
    needed, p_value = pairs.size_to_show(sized_for), pairs.p_value()
    return Comparison(
        first=one,
        second=other,
        pairs=pairs.total,
        difference=pairs.difference,
        interval=pairs.interval(),
        p_value=p_value,
        significant=p_value < SIGNIFICANCE,
        sized_for=sized_for,
        needed=needed,
        too_small=p_value >= SIGNIFICANCE and pairs.total < needed,
        left_out=left_out,
        cautions=tuple(_cautions(first, second)),
    )


def _by_obligation(run: BenchmarkRun) -> dict[str, Attempt]:
    for name, count in Counter(each.obligation for each in run.attempts).most_common(1):
        if count > 1:
            raise AgentkitError(
                f"`{run.id}` has {count} attempts at `{name}`, so they cannot be paired",
                "Compare runs with one attempt at each obligation.",
            )
    return {each.obligation: each for each in run.attempts}


def _why_no_pair(one: Attempt | None, other: Attempt | None) -> str | None:
    if one is None or other is None:
        return "in one run only"
    if one.is_anomaly or other.is_anomaly:
        return "not measured"
    if one.digest and other.digest and one.digest != other.digest:
        return "changed between the runs"
    return None


def _side(
    run: BenchmarkRun, paired: list[str], own: dict[str, Attempt], other: dict[str, Attempt]
) -> Side:
    solved = [name for name in paired if own[name].solved]
    return Side(
        id=run.id,
        solved=len(solved),
        alone=tuple(name for name in solved if not other[name].solved),
        control=run.control,
        scripted=run.scripted,
    )


def _cautions(first: BenchmarkRun, second: BenchmarkRun) -> Iterator[str]:
    for run in (first, second):
        if run.control:
            yield f"{run.id} is a control: its solver could see the originals."
        if run.scripted:
            yield f"{run.id} is scripted, and says nothing of a real agent."
        if seen := run.solved_with_original_in_view:
            yield f"{run.id} had the original proof in view for {seen} of its solves."
    for what, one, other in (
        ("libraries", first.corpus_digest, second.corpus_digest),
        ("toolchains", first.toolchain, second.toolchain),
        ("judges", first.harness, second.harness),
    ):
        if one and other and one != other:
            yield f"The runs had different {what}."
