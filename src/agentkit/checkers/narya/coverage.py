"""Which files Narya checked: those that it was given, and those that it says it loaded."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from agentkit.checkers.checker import Evidence, Invocation
from agentkit.checkers.narya.arguments import read_arguments
from agentkit.checkers.narya.compiled import stale_sources
from agentkit.checkers.narya.diagnostics import FILE_LOADED, without_colour
from agentkit.checkers.narya.imports import import_closure

# `-v` names each import. What it adds is kept from the recipe, but for the goals of open holes.
WATCH = r"""
hide=yes
for argument; do
  case $argument in
    -version | -help | --help | -i | -interactive | -proofgeneral) exec "$real" "$@" ;;
    -v | -verbose) hide= ;;
  esac
done
begin "$@"
pass_on() {
  [ "$hide" ] || exec cat
  LC_ALL=C exec awk '
    /^ ￫ / { hidden = /(info|hint)\[/ && !/I3003/ }
    !hidden { print; fflush() }
    /^$/ { hidden = 0 }'
}
{ { "$real" -v "$@" 2>&1 >&3; echo $? >"$run/exit"; } | tee "$run/output" | pass_on >&2; } 3>&1
read -r status <"$run/exit" || exit 1
exit "$status"
"""


def evidence(invocations: Sequence[Invocation], root: Path, files: Sequence[str]) -> Evidence:
    if not invocations:
        return Evidence(None)
    checked = {path for invocation in invocations for path in _files_of(invocation)}
    stale = checked.intersection(stale_sources(import_closure(checked)))
    return Evidence(frozenset(checked), tuple(sorted(stale)))


def _files_of(invocation: Invocation) -> Iterator[Path]:
    for name in read_arguments(invocation.arguments).files:
        yield Path(os.path.normpath(invocation.folder / name))
    if invocation.output.exists():
        with invocation.output.open(encoding="utf-8", errors="surrogateescape") as output:
            for line in output:
                if line.startswith(" ￮ ") and (found := FILE_LOADED.match(without_colour(line), 3)):
                    yield Path(found["path"])
