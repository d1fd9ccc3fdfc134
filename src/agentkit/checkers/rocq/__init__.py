"""Rocq, and Coq before it."""

import re

from agentkit.checkers.checker import Checker
from agentkit.checkers.rocq.axioms import list_axioms
from agentkit.checkers.rocq.coverage import PROJECT_FILES, WATCH, evidence
from agentkit.checkers.rocq.diagnostics import parse_diagnostics
from agentkit.checkers.rocq.hazards import UNSAFE_FLAGS, scan
from agentkit.checkers.rocq.libraries import find_libraries

CHECKER = Checker(
    programs=("coqc", "rocq"),
    suffixes=(".v",),
    project_files=PROJECT_FILES,
    variables=("COQBIN", "COQC", "COQEXTRAFLAGS", "COQLIB", "COQPATH", "ROCQ", "ROCQPATH"),
    watch=WATCH,
    version=re.compile(r"version (\S+)"),
    cues=(b'File "', b"Error", b"COQC", b"ROCQ", b"coqc:", b"rocq:"),
    progress=re.compile(r"(?:COQC|ROCQ compile) (\S+\.v)$"),
    unsafe_flags=UNSAFE_FLAGS,
    failures={
        "heap": re.compile(r"Out of memory|Stack overflow"),
        "missing-library": re.compile(r"Cannot find a physical path|Unable to locate library"),
        "usage": re.compile(r"Can't find file|Don't know what to do with|[Uu]nknown option"),
        "checker-bug": re.compile(r"Anomaly"),
    },
    parse_diagnostics=parse_diagnostics,
    evidence=evidence,
    scan=scan,
    list_axioms=list_axioms,
    libraries_read=find_libraries,
    commands={"rocq": ("c", "check", "compile"), "coqchk": (), "dune": ("build",)},
    launchers={"opam": ("--",)},
    make_target="coq|rocq",
)
