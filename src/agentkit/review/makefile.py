"""The lines of a Makefile that bear on some goals. Asking make would run parts of it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_ASSIGNMENT = re.compile(r"(?:(?:override|define)\s+)?([^\s:=?+!]+)\s*(?:[:?+!]{0,2}=|$)")
_RULE = re.compile(r"([^:=]+?)\s*&?::?(?!=)(.*)")
_WORD = re.compile(r"[^\s(){}$,:;|=\"'@]+")
_COMMENT = re.compile(r"(?<!\\)#.*")
_DIRECTIVES = ("ifeq", "ifneq", "ifdef", "ifndef", "else", "endif", "export", "unexport", "vpath")
# make itself reads these, so they count although no recipe names them.
_ALWAYS = ("SHELL", ".SHELLFLAGS", "MAKEFLAGS", "PATH", ".DEFAULT_GOAL", ".IGNORE", ".ONESHELL")


class _Statement(NamedTuple):
    names: list[str]
    """The variable that it sets, or its targets. Empty for a directive, which always counts."""
    lines: list[str]


def lines_behind(goals: Iterable[str], text: str) -> list[str]:
    """Without comments, and in the file's order. With no goals, for the first target."""
    statements = list(_statements(text))
    targets = (each.names[0] for each in statements if each.names and _is_a_rule(each.lines[0]))
    first = next((name for name in targets if not name.startswith(".")), "")
    wanted = {*(set(goals) or {first}), *_ALWAYS}
    chosen: set[int] = set()
    while fresh := [
        number
        for number, each in enumerate(statements)
        if number not in chosen and _bears_on(each, wanted)
    ]:
        chosen.update(fresh)
        wanted.update(*(_WORD.findall(line) for n in fresh for line in statements[n].lines))
    lines = [line for number in sorted(chosen) for line in statements[number].lines]
    return lines + [f".PHONY: {name}" for name in sorted(wanted & _phony(statements))]


def _bears_on(statement: _Statement, wanted: set[str]) -> bool:
    names = statement.names
    return not names or any("%" in name or name.strip("$(){}") in wanted for name in names)


def _phony(statements: list[_Statement]) -> set[str]:
    lines = (each.lines[0] for each in statements if each.names == [".PHONY"])
    return {name for line in lines for name in line.partition(":")[2].split()}


def _is_a_rule(line: str) -> bool:
    return not _ASSIGNMENT.match(line) and bool(_RULE.match(line))


def _statements(text: str) -> Iterator[_Statement]:
    current, is_defining = _Statement([], []), False
    for raw in re.sub(r"\\\r?\n", " ", text).splitlines():
        is_recipe = raw.startswith("\t")
        line = " ".join((raw if is_recipe else _COMMENT.sub("", raw)).split())
        if not line or line.lstrip("@").startswith("#"):
            continue
        if (is_recipe and current.lines and _is_a_rule(current.lines[0])) or is_defining:
            current.lines.append(line)
            is_defining &= line != "endef"
        elif line.split()[0] in _DIRECTIVES:
            yield _Statement([], [line])  # A rule's recipe may go on after a conditional.
        else:
            if assignment := _ASSIGNMENT.match(line):
                names = [assignment[1]]
            else:
                names = rule[1].split() if (rule := _RULE.match(line)) else []
            is_defining = line.startswith("define ")
            yield (current := _Statement(names, [line]))
