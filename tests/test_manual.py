"""The manual's `console` blocks really run: each page in order, in the example library."""

import re
import shlex

import pytest
import yaml
from markdown_it import MarkdownIt

from agentkit.project.settings import load_settings
from scripts import write_references
from tests.support.programs import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]


def fences(page, language):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [token.content for token in tokens if token.type == "fence" and token.info == language]


def steps(page):
    """Each `$ ` command with the exit code shown for it, as `[exit N]`, or else 0."""
    for fence in fences(page, "console"):
        for step in re.split(r"(?m)^\$ ", fence)[1:]:
            command = re.match(r"(?:.*\\\n)*.*", step)[0]
            shown = re.search(r"(?m)^\[exit (\d+)\]$", step)
            yield command, int(shown[1]) if shown else 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(steps(page))], ids=lambda page: page.stem
)
def test_console_blocks_run_and_exit_as_shown(page, library):
    # One shell for the page, so that `cd` and variables carry over as they do for a reader.
    script = "\n".join(
        f"{command}\n"
        f"status=$?; [ $status = {code} ] || "
        f'{{ echo "exit $status, not {code}:" {shlex.quote(command)}; exit 1; }}'
        for command, code in steps(page)
    )
    result = library.run("sh", "-c", script, env={"AGENTKIT_SCRIPTED": "1"})
    assert result.returncode == 0, result.output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_what_cannot_run_here_at_least_parses(page, tmp_path):
    """The `sh` blocks need things from outside. Their flags, and all settings, must exist."""
    commands = write_references.all_commands()
    for line in "".join(fences(page, "sh")).splitlines():
        for call in re.findall(r"(?:^|&& |-- )agentkit (.*?)(?= &&| [|>#]|$)", line):
            words = tuple(shlex.split(call))
            command = commands.get(words[:2]) or commands[words[:1]]
            known = {"--help", *(flag for each in command.params for flag in each.opts)}
            own = words[: words.index("--")] if "--" in words else words
            assert {word for word in own if re.fullmatch("--[a-z-]+", word)} <= known, line
    for settings in fences(page, "yaml"):
        if not settings.startswith(("#", "metadata:")):  # Those are parts of other files.
            (tmp_path / "agentkit.yaml").write_text(settings)
            load_settings(tmp_path / "agentkit.yaml")


@pytest.mark.parametrize("name", write_references.PAGES)
def test_the_generated_references_are_current(name):
    written = (write_references.REFERENCE / name).read_text(encoding="utf-8")
    assert written == write_references.PAGES[name](), "run scripts/write_references.py"


def test_the_navigation_has_every_page():
    navigation = str(yaml.safe_load((ROOT / "mkdocs.yml").read_text(encoding="utf-8"))["nav"])
    pages = {page.relative_to(DOCS).as_posix() for page in DOCS.rglob("*.md")}
    unlisted = pages - set(re.findall(r"[\w/-]+\.md", navigation))
    assert {page for page in unlisted if not page.startswith("adr/")} == set()


def test_the_architecture_has_every_package_and_the_adrs_in_order():
    text = (DOCS / "architecture.md").read_text(encoding="utf-8")
    packages = {path.parent.name for path in ROOT.glob("src/agentkit/*/__init__.py")}
    assert set(re.findall(r"(?m)^\| \d+ \| `(\w+)`", text)) == packages - {"forwarding"}
    adrs = sorted(path.name for path in DOCS.glob("adr/*.md"))
    assert re.findall(r"(?m)^\| \[ADR-\d+\]\(adr/(.+?)\)", text) == adrs
