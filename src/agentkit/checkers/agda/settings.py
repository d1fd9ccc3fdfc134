"""What is unsafe in the way that Agda was called, and in the options that modules inherit."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from agentkit.checkers.agda.hazards import option_hazards, scan
from agentkit.checkers.agda.library import Library, library_file_in
from agentkit.checkers.agda.options import can_clash
from agentkit.checkers.checker import Build
from agentkit.checkers.hazards import PlacedHazard


def scan_settings(build: Build) -> Iterator[PlacedHazard]:
    commands = [each.arguments for each in build.invocations]
    for arguments in commands:
        for rule, message, _ in option_hazards(arguments, (), 0):
            yield PlacedHazard(rule, f"In the command: {message}")

    @cache
    def library_flags(folder: Path) -> tuple[str, ...]:
        if file := library_file_in(folder):
            return tuple(Library.read(file).field("flags"))
        return library_flags(folder.parent) if folder != build.root else ()

    # Options that are safe apart can be unsafe together, each from another place.
    for given in {tuple(filter(can_clash, arguments)) for arguments in commands}:
        for name in build.files:
            flags = library_flags((build.root / name).parent)
            if not (given or any(map(can_clash, flags))):
                continue
            alone = set(option_hazards(flags, (), 0))
            for rule, message, _ in set(option_hazards(flags, given, 0)) - alone:
                yield PlacedHazard(rule, f"In the command and the library's file: {message}")
            text = (build.root / name).read_text("utf-8-sig", "replace")
            for hazard in sorted(set(scan(name, text, (*given, *flags))) - set(scan(name, text))):
                yield PlacedHazard(hazard.rule, hazard.message, name, hazard.line)
