"""Which files Lean checked, by Lake's own account."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from agentkit.checkers.checker import Evidence, Invocation

# A warm build names no module. So Lake is asked again, to replay what it would build.
WATCH = r"""
task=
for argument; do
  case $program:$argument in
    *:--no-build | *:--run | *:--server | *:--deps | *:--help | *:exe) exec "$real" "$@" ;;
    lake:build | lake:test | lake:lint | *:*.lean) task=${task:-$argument} ;;
  esac
done
[ "$task" ] || exec "$real" "$@"
begin "$@"
"$real" "$@"
status=$?
if [ "$status:$task" = 0:build ]; then
  "$real" "$@" --no-build --verbose --no-ansi >"$run/output" 2>&1 </dev/null || rm -f "$run/output"
fi
finish $status
"""

_MODULE = re.compile(r". \[\d+/\d+\] (?:Replayed|Built|Reused|Fetched|Unpacked) ([^\s:]+)(?:\s|$)")


def evidence(invocations: Sequence[Invocation], root: Path, files: Sequence[str]) -> Evidence:
    """Unknown after `lake test` or `lake lint` alone, which do not say what they build."""
    checked: set[Path] = set()
    known = False
    for invocation in invocations:
        if invocation.output.exists():
            modules, built_nothing = replayed(invocation.output)
            known = known or built_nothing or bool(modules)
            by_name = _files_by_module(invocation.folder, root, files)
            checked.update(root / by_name[module] for module in modules if module in by_name)
        elif named := [word for word in invocation.arguments if word.endswith(".lean")]:
            known = True
            checked.update((invocation.folder / name).resolve() for name in named)
    return Evidence(frozenset(checked) if known else None)


def built_modules(invocation: Invocation, root: Path, files: Sequence[str]) -> dict[str, str]:
    """The file of each module among `files` that this call of Lake built or found built."""
    modules = replayed(invocation.output)[0] if invocation.output.exists() else set()
    by_name = _files_by_module(invocation.folder, root, files)
    return {module: by_name[module] for module in sorted(modules) if module in by_name}


def replayed(output: Path) -> tuple[set[str], bool]:
    """The modules of a build, and whether Lake said that it had none."""
    modules, built_nothing = set(), False
    with output.open(encoding="utf-8", errors="replace") as lines:
        for line in lines:
            built_nothing = built_nothing or line.startswith("Nothing to build")
            if found := _MODULE.match(line):
                modules.add(re.sub("[«»]", "", found[1]))
    return modules, built_nothing


def _files_by_module(folder: Path, root: Path, files: Sequence[str]) -> dict[str, str]:
    """A module's file is the one whose path ends in its name, nearest to the package's folder.

    Lake prints paths too, but a replayed one names the checkout in which it was first built.
    """
    by_name: dict[str, str] = {}
    for file in sorted(files, key=lambda name: name.count("/"), reverse=True):
        if (root / file).is_relative_to(folder):
            parts = PurePosixPath(file).with_suffix("").parts
            by_name.update((".".join(parts[start:]), file) for start in range(len(parts)))
    return by_name
