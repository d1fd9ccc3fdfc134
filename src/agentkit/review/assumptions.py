"""The assumptions on which a declaration rests at the head, and did not at the base."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from agentkit.checkers.declarations import Assumption, Declaration
from agentkit.index.assumptions import Foundations
from agentkit.index.index import has_ending
from agentkit.review.sameness import Side


class NewAssumptions:
    def __init__(
        self, base: Side, head: Side, new_names: Mapping[str, str], accepted: Collection[str]
    ) -> None:
        self._base = base.index
        self._before = Foundations(base.dependence)
        self._after = Foundations(head.dependence)
        self._new_names = new_names
        self._accepted = accepted

    def of(self, old: Declaration | None, new: Declaration) -> list[Assumption]:
        if new.kind == "alias" or not self._after.may_assume(new.module):
            return []
        found = [each for each in self._after.of(new).assumptions if not self._is_accepted(each)]
        if not (found and old):
            return found
        known = set()
        for each in self._before.of(old).assumptions:
            renamed = replace(each, name=self._new_names.get(each.name, each.name))
            # What was only possible before is news if it is now certain.
            known |= {renamed, replace(renamed, inferred=True)}
        return [each for each in found if each not in known]

    def _is_accepted(self, assumption: Assumption) -> bool:
        name = assumption.name
        if name in self._accepted or (
            assumption.kind == "option" and assumption.detail in self._accepted
        ):
            return True
        # A branch could give any postulate of its own an accepted ending.
        return any(has_ending(name, each) for each in self._accepted) and self._is_old(name)

    def _is_old(self, name: str) -> bool:
        has_moved = name in self._new_names.values()
        return has_moved or name in self._base.entries or self._base.get(name) is not None


def in_words(assumption: Assumption) -> str:
    detail = f" {assumption.detail}" if assumption.detail else ""
    doubt = ", if the checker supplied it" if assumption.inferred else ""
    return f"{assumption.name} ({assumption.kind}{detail}{doubt})"
