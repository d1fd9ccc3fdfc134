"""Which files Agda checked, by its own account. Interface files prove nothing: they linger."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from agentkit.checkers.checker import Evidence, Invocation

SUFFIXES = (
    ".agda",
    ".lagda.md",
    ".lagda",
    *(f".lagda.{markup}" for markup in ("tex", "rst", "org", "typ", "tree")),
)

TRACE_PREFIX = r" *(?:\( *\d+/\d+\) +)?"
"""What stands before a line of the trace: its depth, or under `-j` a count such as `( 3/40)`."""
TRACE_OPTION = "-vimport.chase:2"
"""Makes Agda name every module, cached or not, and leaves the cache valid."""

# The trace is kept from the recipe, which therefore sees what it would without the wrapper.
WATCH = (
    f"trace={TRACE_OPTION} hide=yes own_jobs="
    + r"""
for argument; do
  case $argument in
    -V | --version | --numeric-version | -\?* | --help* | --print-* | --emacs-mode* \
      | -I | --interacti*) exec "$real" "$@" ;;
    -v* | --verbose* | --trace-imports*) hide= ;;
    -j* | --parallel*) own_jobs=yes ;;
  esac
done
begin "$@"
# Only 2.9 and later have `-j`. The first call decides for the whole run whether it is cold.
if [ "$AGENTKIT_JOBS" ] && [ -z "$own_jobs" ] && mkdir "$journal/jobs" 2>/dev/null; then
  version=$("$real" --numeric-version 2>/dev/null </dev/null)
  case $version in
    '' | *[!0-9.]* | 2.[0-8].*) ;;
    *) find . -type d -path "*/_build/$version" -print -prune 2>/dev/null | grep -q . ||
      : >"$journal/jobs/cold" ;;
  esac
fi
[ -z "$own_jobs" ] && [ -e "$journal/jobs/cold" ] && trace="$trace -j$AGENTKIT_JOBS"
case " $* " in
  *" +RTS "* | *" -- "*) set -- $trace "$@" ;;
  *) set -- "$@" $trace ;;
esac
echo | grep -aq --line-buffered '' 2>/dev/null || hide=
pass_on() {
  [ "$hide" ] || exec cat
  LC_ALL=C exec grep -Eav --line-buffered \
    '^ *(\( *[0-9]+/[0-9]+\) +)?(Loading  [^ ]* \(.*\)|Finished [^ ]*)\.$'
}
{ "$real" "$@"; echo $? >"$run/exit"; } | tee "$run/output" | pass_on
read -r status <"$run/exit" || exit 1
exit "$status"
"""
)

TRACE_LINE = re.compile(
    TRACE_PREFIX + r"(?P<verb>Checking|Loading|Finished) +(?P<module>\S+)(?: \((?P<path>/.*)\))?\.$"
)
_BUILD_FOLDER = re.compile(r"(.*)/_build/[^/]+/agda/")


def evidence(invocations: Sequence[Invocation], root: Path, files: Sequence[str]) -> Evidence:
    if not invocations:
        return Evidence(None)
    checked: set[Path] = set()
    for invocation in invocations:
        if "--only-scope-checking" in invocation.arguments:
            continue
        trace = set(_trace(invocation.output))
        # `Checking` alone is Agda's ordinary output, which leaves out every cached module.
        if any(verb != "Checking" for verb, _ in trace):
            checked.update(source for _, path in trace if path and (source := source_of(path)))
        elif any(map(_asks_for_a_check, invocation.arguments)):
            return Evidence(None)
    return Evidence(frozenset(checked))


def _asks_for_a_check(argument: str) -> bool:
    return argument.endswith(SUFFIXES) or argument == "--build-library"


def _trace(output: Path) -> Iterator[tuple[str, str | None]]:
    if output.exists():
        with output.open(encoding="utf-8", errors="surrogateescape") as file:
            for line in iter(lambda: file.readline(1 << 16), ""):
                if found := TRACE_LINE.match(line):
                    yield found["verb"], found["path"]


def files_named(output: Path) -> dict[str, list[str]]:
    return {path: _possible_sources(path) for _, path in _trace(output) if path}


def source_of(path: str) -> Path | None:
    """The source file that a path in the trace stands for."""
    if not path.endswith(".agdai"):
        return Path(path)
    return next((Path(each) for each in _possible_sources(path) if os.access(each, os.F_OK)), None)


def _possible_sources(path: str) -> list[str]:
    if not path.endswith(".agdai"):
        return [path]
    stem = path.removesuffix(".agdai")
    if built := _BUILD_FOLDER.match(stem):
        stem = f"{built[1]}/{stem[built.end() :]}"
    return [stem + end for end in SUFFIXES]
