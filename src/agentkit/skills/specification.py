"""The Agent Skills specification's rules for frontmatter."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path

from agentkit.problems import Problem
from agentkit.skills.frontmatter import Field, Frontmatter
from agentkit.skills.problems import skill_problem

MAX_NAME_CHARACTERS = 64
NAME_RULE = (
    f"Use at most {MAX_NAME_CHARACTERS} lowercase ASCII letters and digits, "
    "with single hyphens between words."
)
_REQUIRED = ("name", "description")
_FIELDS = (*_REQUIRED, "license", "compatibility", "metadata", "allowed-tools")
_MAX_CHARACTERS = {"description": 1024, "compatibility": 500}
_TRIGGER = re.compile(r"(?i)\b(?:use|when|whenever|before|after|if)\b")


def is_valid_name(name: str) -> bool:
    return len(name) <= MAX_NAME_CHARACTERS and bool(re.fullmatch("[a-z0-9]+(-[a-z0-9]+)*", name))


def frontmatter_problems(path: Path, frontmatter: Frontmatter) -> Iterator[Problem]:
    for key in _REQUIRED:
        if key not in frontmatter.fields:
            yield skill_problem("field", path, 1, f"there is no `{key}`. Add one.")
    for key, field in frontmatter.fields.items():
        if key not in _FIELDS:
            yield skill_problem("unknown-field", path, field.line, _unknown(key))
        elif fault := _shape_fault(key, field):
            yield skill_problem("field", path, field.line, f"`{key}` {fault}")
        elif key == "name" and (fault := _name_fault(frontmatter.text(key), path.parent.name)):
            yield skill_problem("name", path, field.line, fault)
        elif key == "description" and not _TRIGGER.search(frontmatter.text(key)):
            message = "the description never says when the skill applies. Add `Use when …`."
            yield skill_problem("no-trigger", path, field.line, message)


def _unknown(key: str) -> str:
    nearest = difflib.get_close_matches(key.lower(), _FIELDS, n=1, cutoff=0.8)
    remedy = f"Did you mean `{nearest[0]}`?" if nearest else "Move it under `metadata`."
    return f"the specification has no field `{key}`. {remedy}"


def _shape_fault(key: str, field: Field) -> str | None:
    if key == "metadata":
        return None if isinstance(field.value, dict) else "must be indented `key: text` lines."
    if not isinstance(field.value, str):
        return "must be text, not a list or a mapping. Put quotes around it."
    if not field.value.strip():
        return "is empty. Write its text."
    limit = _MAX_CHARACTERS.get(key)
    if limit and len(field.value) > limit:
        return f"has {len(field.value):,} characters. Shorten it to {limit:,}."
    return None


def _name_fault(name: str, folder: str) -> str | None:
    if not is_valid_name(name):
        return f"`{name}` is no valid name. {NAME_RULE}"
    if name != folder:
        return f"the name is `{name}`, but the folder is `{folder}`. Make them the same."
    return None
