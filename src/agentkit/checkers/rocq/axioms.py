"""The axioms beneath what Rocq compiled, by its own `Print Assumptions`."""

import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from agentkit.checkers.checker import Ask, Build, Question
from agentkit.checkers.hazards import PlacedHazard
from agentkit.checkers.rocq.coverage import PROJECT_FILES

_SETTINGS = """Set Warnings "-all". Set Printing Width 1000000. Set Search Output Name Only.
Remove Search Blacklist "Private_" "_subproof" "_subterm".
"""
# Rocq lists its machine integers, floats and arrays among the axioms.
_PRIMITIVE = re.compile(r"(?:\w+\.)*(?:PrimInt63|PrimFloat|PArray|PrimArray|PrimString)\.")
_NAME = r"[^\W\d][\w']*(?:\.[^\W\d][\w']*)*"
_ASSUMPTION = re.compile(rf"(?m)^({_NAME})(?:\s+:| (is assumed|relies on) )")
_PATH_OPTIONS = {"-Q": 2, "-R": 2, "-I": 1}


def list_axioms(build: Build, ask: Ask) -> list[PlacedHazard] | None:
    """None where the build left no `.glob` files, which give the modules' names."""
    modules = {name: file for file in build.files if (name := _module_name(build.root / file))}
    if not modules or len(modules) < len(build.files):
        return None
    programs = {each.program for each in build.invocations}
    is_rocq = "rocq" in programs or (not programs and shutil.which("rocq"))
    command = [*(("rocq", "compile") if is_rocq else ("coqc",)), *_load_path(build, modules)]
    opening = _SETTINGS + "".join(f"Require {name}.\n" for name in modules)

    def answer(text: str) -> str:
        file = "AgentkitAxioms.v"
        return ask(Question(build.root, [*command, file], (file, opening + text)))

    names = re.findall(rf"(?m)^{_NAME}$", answer(f"Search _ inside {' '.join(modules)}.\n"))
    output = answer(_question_about(names))
    return [
        _placed(name, bool(unchecked), build.root, modules)
        for name, unchecked in _ASSUMPTION.findall(output.partition("Axioms:")[2])
        if not _PRIMITIVE.match(name) or _owner(name, modules)
    ]


def _question_about(names: list[str]) -> str:
    """One term that uses every name, so that what they share is searched once."""
    lines = ["Definition agentkit_0 := tt."]
    for start in range(0, len(names), 200):
        uses = "".join(f"let _ := @{name} in " for name in names[start : start + 200])
        lines.append(f"Definition agentkit_{len(lines)} := {uses}agentkit_{len(lines) - 1}.")
    return "\n".join([*lines, f"Print Assumptions agentkit_{len(lines) - 1}.\n"])


def _placed(name: str, is_unchecked: bool, root: Path, modules: dict[str, str]) -> PlacedHazard:
    file, inner = _owner(name, modules) or (None, name)
    line = _line_of(inner, root / file) if file else None
    if is_unchecked:
        message = f"Rocq accepted `{name}` with a check turned off."
        return PlacedHazard("unsafe-flag", message, file, line)
    return PlacedHazard("axiom", f"Rocq lists the axiom `{name}`.", file, line)


def _owner(name: str, modules: dict[str, str]) -> tuple[str, str] | None:
    """The file, and the name within it. Rocq prints no more of a module's name than it must."""
    parts = name.split(".")
    for length in range(len(parts) - 1, 0, -1):
        ending = "." + ".".join(parts[:length])
        if files := [file for module, file in modules.items() if f".{module}".endswith(ending)]:
            return files[0], ".".join(parts[length:])
    return None


def _line_of(name: str, source: Path) -> int | None:
    """Where the name is declared, or else the module that brings it."""
    entries = re.findall(r"(?m)^[a-z]+ (\d+):\d+ (\S+) (\S+)$", _glob(source))
    offsets = {f"{outer}.{own}".replace("<>", "").strip("."): at for at, outer, own in entries}
    offset = offsets.get(name) or offsets.get(name.rpartition(".")[0])
    return source.read_bytes().count(b"\n", 0, int(offset)) + 1 if offset else None


def _module_name(source: Path) -> str | None:
    found = re.search(r"(?m)^F(\S+)$", _glob(source))
    return found[1] if found and source.with_suffix(".vo").exists() else None


def _glob(source: Path) -> str:
    path = source.with_suffix(".glob")
    return path.read_text("utf-8", "replace") if path.exists() else ""


def _load_path(build: Build, modules: dict[str, str]) -> list[str]:
    """What the build was given, for its dependencies; then each module's own folder."""
    given = [(each.folder, each.arguments) for each in build.invocations]
    for path in (build.root / name for name in PROJECT_FILES):
        if path.is_file():
            text = path.read_text("utf-8", "replace").replace("'", r"\'")
            given.append((build.root, tuple(shlex.split(text, comments=True))))
    options = [option for folder, words in given for option in _path_options(folder, words)]
    for name, file in modules.items():
        options.append(("-Q", str((build.root / file).parent), name.rpartition(".")[0]))
    return [word for option in dict.fromkeys(options) for word in option]


def _path_options(folder: Path, words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    for index, word in enumerate(words):
        if values := words[index + 1 : index + 1 + _PATH_OPTIONS.get(word, 0)]:
            yield word, str(folder / values[0]), *values[1:]
