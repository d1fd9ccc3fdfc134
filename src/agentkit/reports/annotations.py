"""Findings as GitHub workflow commands, which show on the lines of a pull request."""

import os
from pathlib import Path

from agentkit.reports.results import ReportFinding


def annotation(path: Path, finding: ReportFinding, root: Path, strict: bool = False) -> str:
    """GitHub reads the file's name from the root of the repository."""
    file = os.path.relpath(path.resolve(), root)
    level = "error" if strict else finding.severity
    properties = f"file={_property(file)},line={finding.line},title={_property(finding.rule)}"
    return f"::{level} {properties}::{_data(finding.message)}"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
