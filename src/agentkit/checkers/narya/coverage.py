"""Which files Narya checked: those that it was given, and those that it says it loaded."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from agentkit.checkers.checker import Evidence, Invocation
from agentkit.checkers.narya.arguments import read_arguments
from agentkit.checkers.narya.compiled import stale_sources
from agentkit.checkers.narya.diagnostics import COMPILED, FILE_LOADED, without_colour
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
    loaded = [each for invocation in invocations for each in _loaded(invocation.output)]
    checked = {Path(each["path"]) for each in loaded} | {
        Path(os.path.normpath(invocation.folder / name))
        for invocation in invocations
        for name in read_arguments(invocation.arguments).files
    }
    compiled = {Path(each["path"]) for each in loaded if each["form"] == COMPILED}
    return Evidence(frozenset(checked), tuple(stale_sources(import_closure(compiled), compiled)))


def _loaded(output: Path) -> Iterator[re.Match[str]]:
    if output.exists():
        with output.open(encoding="utf-8", errors="surrogateescape") as lines:
            texts = (without_colour(line) for line in lines if line.startswith(" ￮ "))
            yield from filter(None, (FILE_LOADED.match(text, 3) for text in texts))
