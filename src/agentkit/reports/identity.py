"""The header's Harness, Model and Effort: written from the runs, and checked against them."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from agentkit.project.clients import client_names
from agentkit.reports.document import Report
from agentkit.reports.results import ReportFinding, Status, against_the_log
from agentkit.runs.calls import CallsRun

NOT_RECORDED = "not recorded"

_SAYS_NOTHING = re.compile(r"(?i)\W*(?:not (?:recorded|known|named)|unknown|unrecorded|n/a|FILL|$)")
_UNSUPPORTED_CLIENTS = ("copilot", "cursor", "kimi", "aider", "goose", "cline")
_CLIENTS = re.compile("|".join((*client_names(), *_UNSUPPORTED_CLIENTS)))
_VERSION = re.compile(r"(?<![\d.])\d+(?:\.\d+)+")
_EFFORTS = re.compile(r"\b(?:minimal|low|medium|xhigh|high|max|ultra)\b")
# What a model's ID has and its name lacks, or the other way round.
_MODEL_TRIMMINGS = re.compile(
    r"\([^()]*\)|\[\w*\]|^\S*/|[-@]\d{4}-?\d\d-?\d\d|-v\d+:\d+|\b(?:us|eu|global)\.|\b(?:anthropic"
    r"|openai|google|claude|latest|preview)\b"
)
_BETWEEN_MODELS = re.compile(r"[,;]|\b(?:then|and|with|for|plus)\b| / ")


class Field(NamedTuple):
    rule: str
    logged: Callable[[CallsRun], Sequence[str]]
    compare: Callable[[str, Sequence[str]], Status]


def logged_value(label: str, runs: Sequence[CallsRun]) -> str | None:
    """The field's value as the runs know it."""
    return ", ".join(_logged(label, runs)) or None


def identity_status(label: str, stated: str, runs: Sequence[CallsRun]) -> Status | None:
    """None where the header says that it does not know."""
    if _SAYS_NOTHING.match(stated):
        return None
    logged = [value.lower() for value in _logged(label, runs)]
    if not logged:
        return "unverified"
    if stated.lower().replace("`", "") == ", ".join(logged):
        return "supported"
    return FIELDS[label].compare(stated.lower(), logged)


def identity_findings(report: Report, runs: Sequence[CallsRun]) -> Iterator[ReportFinding]:
    for label, field in FIELDS.items():
        if not runs or not (stated := report.header.get(label)):
            continue
        status = identity_status(label, stated.value, runs)
        if status in ("contradicted", "unverified"):
            yield against_the_log(
                field.rule if status == "contradicted" else "header-unverified",
                stated.block.line,
                f"{label}: {stated.value}",
                logged_value(label, runs) or f"no {label.lower()}",
                tuple(run.id for run in runs),
            )


def _logged(label: str, runs: Sequence[CallsRun]) -> list[str]:
    values = (" ".join(value.split()) for run in runs for value in FIELDS[label].logged(run))
    return list(dict.fromkeys(filter(None, values)))


def _client(run: CallsRun) -> list[str]:
    return [f"{run.client} {run.client_version or ''}"] if run.client else []


def _compare_clients(stated: str, logged: Sequence[str]) -> Status:
    everything = " ".join(logged)
    said, seen = set(_CLIENTS.findall(stated)), set(_CLIENTS.findall(everything))
    if said and seen and said.isdisjoint(seen):
        return "contradicted"
    if not (
        said & seen or any(_squash(_VERSION.sub("", each)) in _squash(stated) for each in logged)
    ):
        return "unverified"
    # What follows a bracket or a semicolon may be the version of something else.
    versions = [_numbers(each) for each in _VERSION.findall(re.split(r"[(;]", stated)[0])]
    known = [_numbers(each) for each in _VERSION.findall(everything)]
    if not versions or any(_begin_alike(one, other) for one in versions for other in known):
        return "supported" if said <= seen else "unverified"
    return "contradicted" if known and said <= seen else "unverified"


def _compare_models(stated: str, logged: Sequence[str]) -> Status:
    """A log also has the subagents' models, so a header need not name every one."""
    parts = _BETWEEN_MODELS.split(re.sub(r"\([^()]*\)", "", stated))
    named = [part for part in parts if re.search(r"\d", part)] or parts[:1]
    agreeing = [any(_same_model(part, model) for model in logged) for part in named]
    if all(agreeing):
        return "supported"
    # An alias such as `default` or `opus` says too little to contradict anything.
    is_comparable = all(re.search(r"\d", each) for each in (*named, *logged))
    return "contradicted" if is_comparable and not any(agreeing) else "unverified"


def _same_model(stated: str, logged: str) -> bool:
    """ "Claude Opus 5.5" is `claude-opus-5-5-20261001`. Either may be the less precise."""
    one, other = (_MODEL_TRIMMINGS.sub(" ", each.strip()) for each in (stated, logged))
    names, other_names = (set(re.findall("[a-z]+", each)) for each in (one, other))
    share_a_name = (names <= other_names or other_names <= names) and bool(names and other_names)
    return share_a_name and _begin_alike(_numbers(one), _numbers(other))


def _compare_efforts(stated: str, logged: Sequence[str]) -> Status:
    said = set(_EFFORTS.findall(re.sub(r"\b(?:x|extra)[- ]high", "xhigh", stated)))
    if said and said <= set(logged):
        return "supported"
    is_comparable = said and all(map(_EFFORTS.fullmatch, logged))
    return "contradicted" if is_comparable and said.isdisjoint(logged) else "unverified"


def _numbers(text: str) -> list[str]:
    return re.findall(r"\d+", text)


def _begin_alike(one: Sequence[str], other: Sequence[str]) -> bool:
    return all(mine == theirs for mine, theirs in zip(one, other, strict=False))


def _squash(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


FIELDS = {
    "Harness": Field("header-client", _client, _compare_clients),
    "Model": Field("header-model", lambda run: run.models, _compare_models),
    "Effort": Field("header-effort", lambda run: run.efforts, _compare_efforts),
}
