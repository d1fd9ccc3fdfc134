"""What the project's agents are told: the standing instruction, and the skills."""

import re
from collections.abc import Iterator
from pathlib import Path

import yaml

from agentkit.files import read_text
from agentkit.project.clients import AGENT_CLIENTS
from agentkit.reports.markdown import parser
from agentkit.site.documents import Document, first_heading, parse_page
from agentkit.site.page import slug

INSTRUCTION_FILES = (
    "AGENTS.md",
    *(name for client in AGENT_CLIENTS for name in client.instruction_files),
    "AGENTS.local.md",
)
SKILL_FOLDERS = tuple(dict.fromkeys(client.skills_folder for client in AGENT_CLIENTS))

_DESCRIPTION = re.compile(r"(?m)^description:(.*(?:\n[ \t].*)*)")
_MAX_DESCRIPTION = 4096


def guidance_files(root: Path) -> list[Path]:
    instructions = (root / name for name in INSTRUCTION_FILES)
    skills = (path for name in SKILL_FOLDERS for path in sorted((root / name).glob("*/SKILL.md")))
    return [path for path in (*instructions, *skills) if path.is_file()]


def read_guidance(root: Path) -> Iterator[Document]:
    """Each text once, however many clients have a copy of it."""
    seen = set()
    pages = set()
    for path in guidance_files(root):
        text = read_text(path)
        is_skill = path.name == "SKILL.md"
        text = text if is_skill else _installed_block(text)
        if not (words := " ".join(text.split())) or words in seen:
            continue
        seen.add(words)
        page = f"agents/skills/{slug(path.parent.name)}" if is_skill else "agents/instruction"
        page = f"agents/{slug(str(path.relative_to(root)))}" if page in pages else page
        pages.add(page)
        yield _skill(path, text, page) if is_skill else _instruction(root, path, text, page)


def _installed_block(text: str) -> str:
    """Blank lines stand for what comes before it, which keeps the numbering."""
    begin = re.search(r"(?m)^<!-- agentkit:begin.*", text)
    end = begin and re.compile(r"(?m)^<!-- agentkit:end").search(text, begin.end())
    if not begin or not end:
        return ""
    return "\n" * text.count("\n", 0, begin.end()) + text[begin.end() : end.start()]


def _instruction(root: Path, path: Path, text: str, page: str) -> Document:
    return Document(
        kind="instruction",
        source=path,
        page=page,
        title="The standing instruction",
        tokens=parser().parse(text),
        summary=f"What every session reads first, from {path.relative_to(root)}.",
    )


def _skill(path: Path, text: str, page: str) -> Document:
    front_matter, tokens = parse_page(text)
    return Document(
        kind="skill",
        source=path,
        page=page,
        title=first_heading(tokens) or path.parent.name,
        tokens=tokens,
        summary=_description(front_matter),
    )


def _description(front_matter: str) -> str:
    """Clients load skills whose YAML is not valid, so those are in force too."""
    match = _DESCRIPTION.search(front_matter)
    written = match[1][:_MAX_DESCRIPTION] if match else ""
    try:
        value = yaml.load(f"value:{written}", yaml.BaseLoader)["value"]
    except (yaml.YAMLError, RecursionError, TypeError, KeyError):
        value = None
    return " ".join((value if isinstance(value, str) else written).split())
