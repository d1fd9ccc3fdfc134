"""Agda's highlighting, in which each name links to the place that binds it."""

from collections.abc import Callable, Iterable

from agentkit.checkers.agda.reading.reader import Link
from agentkit.checkers.declarations import Role
from agentkit.drivers.agda.protocol import Message

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("function", "datatype", "record", "field", "postulate"), "global"),
    **dict.fromkeys(("primitive", "macro", "generalizable", "primitivetype"), "global"),
    **dict.fromkeys(("inductiveconstructor", "coinductiveconstructor"), "global"),
    "bound": "bound",
    "module": "module",
    "keyword": "keyword",
    "symbol": "symbol",
}


def links_in(messages: Iterable[Message], module_at: Callable[[str], str]) -> dict[int, Link]:
    """By offset. Agda refines its first account as it checks, as for overloaded constructors."""
    links: dict[int, Link] = {}
    for message in messages:
        if message["kind"] != "HighlightingInfo":
            continue
        for entry in message["info"]["payload"]:
            role = next((_ROLES[atom] for atom in entry["atoms"] if atom in _ROLES), None)
            if role is None:
                continue
            start = entry["range"][0] - 1
            if site := entry["definitionSite"]:
                links[start] = Link(role, (module_at(site["filepath"]), site["position"] - 1))
            elif start not in links:
                links[start] = Link(role, None)
    return links
