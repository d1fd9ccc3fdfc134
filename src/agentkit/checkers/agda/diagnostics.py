"""Agda's printed output, read as diagnostics.

2.8 and 2.9 label errors and warnings, 2.6.4 and 2.7 label only warnings, and 2.6.2 labels neither.
There a complaint is known by its wording, or else by what follows it: Agda stops at an error.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from agentkit.checkers.agda.coverage import TRACE_PREFIX
from agentkit.checkers.diagnostics import MAX_MESSAGE_LINES, Diagnostic
from agentkit.errors import Severity

_NUMBER = r"\d{1,9}"
_LOCATION = re.compile(
    r"(?P<file>\S.{0,1000}?\.(?:agda(?:-lib)?|lagda(?:\.[a-z]{2,4})?))"
    rf":(?P<line>{_NUMBER})[.,](?P<column>{_NUMBER})"
    rf"(?:-(?:(?P<end_line>{_NUMBER})[.,])?(?P<end_column>{_NUMBER}))?(?:: ?(?P<rest>.*))?$"
)
# An expression given to the interaction protocol has a range, but no file.
_BARE_RANGE = re.compile(
    r"\d+[.,]\d+(?:-(?:\d+[.,])?\d+|(?=: ))(?:$|: (?P<rest>(?:error|warning): .*))"
)
_LABEL = re.compile(
    r"(?:error: \[(?P<error>[\w.]{1,80})\]|warning: -W(?:\[no\])?(?P<warning>\w{1,80})) ?"
)
_UNLOCATED = re.compile(
    r"Unsolved (?:interaction metas|metas|constraints)|Failed to solve the following constraints"
    r"| ?Library '.*' not found|Cannot read file |Error: (?:Unrecognized option|only one input)"
    r"|An internal error has occurred"
)
_SAME_RUN = re.compile(
    rf"(?=[ (]){TRACE_PREFIX}(?:Checking|Loading) +\S+ \(|{TRACE_PREFIX}Finished \S+\.$"
    r"|Warning raised at "
)
_ALL_DONE = re.compile(r"[—?-]{4} All done; warnings encountered")
_NEXT_RUN = re.compile(r"(?:Checking|Loading) +\S+ \(|g?make(?:\[\d+\])?: |(?:\S*/)?agda[ :]")

# By the opening words of 2.6.2's message, under the names that 2.8 prints.
_ERRORS = {
    "UnsolvedInteractionMetas": "Unsolved interaction metas",
    "UnsolvedMetaVariables": "Unsolved metas",
    "UnsolvedConstraints": "Failed to solve the following constraints|Unsolved constraints",
    "TerminationIssue": "Termination checking failed",
    "CoverageIssue": "Incomplete pattern matching",
    "NotStrictlyPositive": r"\S+ is not strictly positive",
    "MissingDefinitions": "The following names are declared but not accompanied",
    "SafeFlagPostulate": "Cannot postulate",
    "SafeFlagPragma": "Cannot set OPTIONS pragma",
    "SafeFlag": r"Cannot use .{1,80} with safe flag",
    "CoInfectiveImport": r"Importing module \S+ not using",
    "InfectiveImport": r"Importing module \S+ using",
    "NotInScope": "Not in scope",
    "AmbiguousName": "Ambiguous name",
    "ClashingDefinition": "Multiple definitions of",
    "ParseError": "Parse error",
    "FileNotFound": "Failed to find source of module",
    "LibraryError": "Library '",
    "SolvedButOpenHoles": "Module cannot be imported since it has open interaction points",
}
_WARNINGS = {
    "ModuleDoesntExport": r"The module \S+ doesn't export",
    "UnreachableClauses": "Unreachable clause",
    "CoverageNoExactSplit": "Exact splitting is enabled",
    "EmptyBlock": r"Empty \w+ block",
    "UselessKeyword": r"Using \w+ here has no effect|Keyword '?public'? is ignored",
    "UnknownNamesInFixityDecl": "The following names are not declared in the same scope",
    "ShadowingInTelescope": "Shadowing in telescope",
    "DuplicateUsing": "Duplicates in `using` directive",
}
_UNEQUAL = re.compile(r"\s!=<?\s")
_WORDING = re.compile(
    "|".join(f"(?P<{code}>{words})" for code, words in (_ERRORS | _WARNINGS).items())
)


def parse_diagnostics(lines: Iterable[str]) -> Iterator[Diagnostic]:
    """`lines` have no line ends. Paths come out as Agda printed them, and repeats are kept."""
    block: list[str] = []
    in_summary = False
    for line in lines:
        opens = _opens(line, block)
        all_done = bool(_ALL_DONE.match(line))
        goes_on = opens or all_done or bool(_SAME_RUN.match(line))
        next_run = not goes_on and bool(_NEXT_RUN.match(line))
        if block and (goes_on or next_run):
            yield _diagnostic(block, survived=goes_on or in_summary)
            # The summary sets its warnings apart with blank lines. Anything else is a new run.
            in_summary = in_summary and not (opens and block[-1])
            block = []
        in_summary = all_done or (in_summary and not next_run)
        if opens or 0 < len(block) < MAX_MESSAGE_LINES:
            block.append(line)
        elif block:
            block[-1] = "" if not line else "…"
    if block:
        yield _diagnostic(block, survived=in_summary)


def _opens(line: str, block: list[str]) -> bool:
    if not line or line.startswith("  "):
        return False
    if place := _place(line):
        if _LABEL.match(place["rest"] or ""):
            return True
        # Before 2.8, a parse error gives its place twice. Any message may cite another place.
        is_cited = bool(block) and block[-1].endswith(" at")
        return not (is_cited or (place["rest"] and _is_only_a_heading(block)))
    return bool(_LABEL.match(line) or _UNLOCATED.match(line)) and not _is_only_a_heading(block)


def _is_only_a_heading(block: list[str]) -> bool:
    return 0 < len(block) <= 2 and not any(map(_prose, block))


@lru_cache(maxsize=16)  # The lines of one block are each asked about several times.
def _place(line: str) -> re.Match[str] | None:
    return _LOCATION.match(line) if "agda" in line else _BARE_RANGE.match(line)


def _after_place(line: str) -> str:
    place = _place(line)
    return (place["rest"] or "") if place else line


def _prose(line: str) -> str:
    rest = _after_place(line)
    label = _LABEL.match(rest)
    return rest[label.end() :] if label else rest


def _diagnostic(block: list[str], survived: bool) -> Diagnostic:
    heading, body = block[:2], block[2:]
    message = "\n".join([*filter(None, map(_prose, heading)), *body]).strip()
    labels = (_LABEL.match(_after_place(line)) for line in heading)
    severity, code = _classify(next(filter(None, labels), None), message, survived)
    places = (_LOCATION.match(line.strip()) for line in block if "agda" in line)
    if not (place := next(filter(None, places), None)):
        return Diagnostic(severity=severity, code=code, message=message)
    return Diagnostic(
        file=place["file"],
        line=int(place["line"]),
        column=int(place["column"]),
        end_line=int(place["end_line"] or place["line"]),
        end_column=int(place["end_column"] or place["column"]),
        severity=severity,
        code=code,
        message=message,
    )


def _classify(
    label: re.Match[str] | None, message: str, survived: bool
) -> tuple[Severity, str | None]:
    if label:
        return ("error", label["error"]) if label["error"] else ("warning", label["warning"])
    if wording := _WORDING.match(message):
        return ("error" if wording.lastgroup in _ERRORS else "warning"), wording.lastgroup
    # The place of a warning comes first, so a block without one can only be an error.
    if survived and not _UNLOCATED.match(message):
        by_user = re.search(r"\nwhen scope checking \S+(?:\n|$)", message)
        return "warning", "UserWarning" if by_user else None
    return "error", "UnequalTerms" if _UNEQUAL.search(message.partition("\nwhen ")[0]) else None
