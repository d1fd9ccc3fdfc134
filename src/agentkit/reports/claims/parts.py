"""What the statements of a report make of each other: parts, their sums, and exceptions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from agentkit.reports.claims.statement import Statement


class Placed(NamedTuple):
    statement: Statement
    section: int
    block: int


def among_the_others(placed: Sequence[Placed]) -> list[Statement]:
    """The same statements, each knowing of those that share its kind and its tool."""
    groups: dict[tuple[str, str | None], list[Placed]] = {}
    for each in placed:
        groups.setdefault((each.statement.kind, each.statement.tool), []).append(each)
    return [_among(each, groups[each.statement.kind, each.statement.tool]) for each in placed]


def _among(own: Placed, group: Sequence[Placed]) -> Statement:
    statement = own.statement
    others = [each for each in group if each is not own]
    if statement.kind == "seconds":
        ends = (end for each in others for end in (each.statement.low, each.statement.high))
        return replace(statement, others=tuple(filter(None, ends)))
    if statement.kind in ("gate", "fact") or not statement.low:
        return statement
    near = [
        each
        for each in others
        if (each.statement.role == "share") == (statement.role == "share")
        and each.statement.role != "whole"
        and (each.statement.high is not None or each.statement.role)
        # "Twice more" adds to a count wherever it stands.
        and (each.section == own.section or "addition" in (each.statement.role, statement.role))
    ]
    in_block = [each for each in near if each.block == own.block]
    sums = {sum(each.statement.low for each in some) for some in (near, in_block)} - {0}
    is_a_part = bool(sums) and statement.presumed and statement.role != "whole"
    return replace(statement, others=tuple(sums), total=statement.total and not is_a_part)
