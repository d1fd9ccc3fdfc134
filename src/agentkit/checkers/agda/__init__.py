"""Agda 2.6.2 to 2.9."""

import re
from typing import TYPE_CHECKING

from agentkit.checkers.agda.coverage import SUFFIXES, TRACE_PREFIX, WATCH, evidence, files_named
from agentkit.checkers.agda.diagnostics import parse_diagnostics
from agentkit.checkers.agda.hazards import scan
from agentkit.checkers.agda.imported import scan_imports
from agentkit.checkers.agda.libraries import INQUIRY, find_libraries
from agentkit.checkers.agda.settings import scan_settings
from agentkit.checkers.checker import Checker, ServerCheck

if TYPE_CHECKING:
    from agentkit.checkers.language import Indexed, Language


def _language(index: "Indexed") -> "Language":
    from agentkit.checkers.agda.language import AgdaLanguage

    return AgdaLanguage(index)


CHECKER = Checker(
    programs=("agda",),
    suffixes=SUFFIXES,
    project_files=(".agda-lib",),
    variables=("AGDA", "AGDA_DIR", "AGDA_EXEC", "AGDA_FLAGS", "AGDA_OPTS", "Agda_datadir"),
    watch=WATCH,
    version=re.compile(r"Agda version (\S+)"),
    cues=(b"agda", b"rror", b"warning", b"Unsolved", b"Failed to", b"Library"),
    progress=re.compile(TRACE_PREFIX + r"Checking (\S+) \("),
    unsafe_flags=frozenset(),
    failures={
        "heap": re.compile(r"Heap exhausted|out of memory|stack overflow"),
        "encoding": re.compile(r"commitBuffer: invalid argument"),
        "missing-library": re.compile(r"Library '.*' not found|Failed to find source of module"),
        "usage": re.compile(
            r"Unrecognized option|only one input file|No task given|Cannot read file"
            r"|You tried to load\s"
        ),
        "checker-bug": re.compile(r"An internal error has occurred"),
    },
    parse_diagnostics=parse_diagnostics,
    evidence=evidence,
    scan=scan,
    language=_language,
    server_check=ServerCheck(
        tool="check_file",
        passed_key="success",
        version_keys=("checker", "version"),
        files={"doctor.agda-lib": "include: .\n", "Doctor.agda": "module Doctor where\n"},
        file_arguments={"filePath": "Doctor.agda"},
    ),
    scan_build=lambda build: (*scan_settings(build), *scan_imports(build)),
    libraries_read=find_libraries,
    files_named=files_named,
    reads_build=False,
    inquiry=INQUIRY,
    make_target="agda",
    setup_variables=("AGDA_DIR", "Agda_datadir"),
)

__all__ = ["CHECKER", "parse_diagnostics"]
