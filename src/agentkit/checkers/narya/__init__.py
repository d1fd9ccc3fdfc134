"""Narya, a proof assistant for higher-dimensional type theory."""

import re
from typing import TYPE_CHECKING

from agentkit.checkers.checker import Checker, ServerCheck
from agentkit.checkers.narya.coverage import WATCH, evidence
from agentkit.checkers.narya.diagnostics import parse_diagnostics
from agentkit.checkers.narya.hazards import UNSAFE_FLAGS, scan, scan_imports
from agentkit.checkers.narya.imports import SUFFIX, direct_imports

if TYPE_CHECKING:
    from agentkit.checkers.language import Indexed, Language


def _language(index: "Indexed") -> "Language":
    from agentkit.checkers.narya.language import NaryaLanguage

    return NaryaLanguage(index)


CHECKER = Checker(
    programs=("narya",),
    suffixes=(SUFFIX,),
    project_files=(),
    variables=("NARYA", "NARYA_FLAGS"),
    watch=WATCH,
    version=re.compile(r"Narya (?:.* commit |version )?(\S+)"),
    version_option="-version",
    cues=("￫".encode(), b"narya", b"Fatal error"),
    progress=re.compile(r" ￮ loading file: (.*)"),
    announces_modules=False,
    unsafe_flags=UNSAFE_FLAGS,
    failures={
        "heap": re.compile(r"[Oo]ut.of.memory|Stack.overflow"),
        "missing-library": re.compile(r"^error opening file: ", re.MULTILINE),
        "usage": re.compile(
            r"unknown option|No input files|does not have 'ny' extension|requires -parametric"
            r"|Display this list of options"
        ),
        "checker-bug": re.compile(r"^anomaly: |Fatal error: exception", re.MULTILINE),
    },
    parse_diagnostics=parse_diagnostics,
    evidence=evidence,
    reads_build=False,
    imports=direct_imports,
    scan=scan,
    language=_language,
    server_check=ServerCheck(tool="narya_health", passed_key="ok", version_keys=("version",)),
    scan_build=scan_imports,
)
