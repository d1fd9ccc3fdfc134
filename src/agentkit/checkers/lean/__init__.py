"""Lean 4, with Lake."""

import re

from agentkit.checkers.checker import Checker
from agentkit.checkers.lean.axioms import list_axioms
from agentkit.checkers.lean.coverage import WATCH, evidence
from agentkit.checkers.lean.diagnostics import parse_diagnostics
from agentkit.checkers.lean.hazards import scan, scan_settings
from agentkit.checkers.lean.libraries import find_libraries

CHECKER = Checker(
    programs=("lake", "lean"),
    suffixes=(".lean",),
    project_files=(),
    variables=("ELAN_TOOLCHAIN", "LAKE", "LEAN", "LEAN_PATH", "LEAN_SYSROOT"),
    watch=WATCH,
    version=re.compile(r"Lean \(?version ([\w.-]+)"),
    cues=(b"error", b"warning", b"] Buil", b"lake:", b"lean:"),
    progress=re.compile(r". \[\d+/\d+\] Buil(?:t|ding) (\S+)"),
    unsafe_flags=frozenset(),
    failures={
        "heap": re.compile(r"out of memory|excessive memory consumption|[Ss]tack overflow"),
        "killed": re.compile(r"Lean exited with code 1(?:37|43)"),
        "missing-library": re.compile(r"unknown module prefix|bad import '|unknown package"),
        "usage": re.compile(r"error: unknown (?:target|command|long option|short option)"),
    },
    parse_diagnostics=parse_diagnostics,
    evidence=evidence,
    scan=scan,
    scan_build=scan_settings,
    list_axioms=list_axioms,
    libraries_read=find_libraries,
    commands={"lake": ("build", "lean", "test")},
    launchers={"lake": ("env",)},
    setup_variables=("ELAN_HOME",),
)
