"""Building the evidence site from reports, cited runs and ADRs."""

import html
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml
from markdown_it.token import Token

from agentkit.errors import AgentkitError
from agentkit.project.project import Project
from agentkit.reports.adrs import ADR_CITATION, adr_folders, read_adrs
from agentkit.reports.checking import check_reports
from agentkit.reports.document import report_paths
from agentkit.reports.markdown import parser
from agentkit.runs.cited import CitedRuns
from agentkit.runs.identity import GENERATED_RUN_ID
from agentkit.runs.store import Store

SITE_MARKER = ".agentkit-site"


def build_site(project: Project, out: Path | None = None) -> Path:
    """Build the site and return its folder, by default one in the local store."""
    out = out or Store(project.checkout).root / "site"
    if out.exists() and any(out.iterdir()) and not (out / SITE_MARKER).exists():
        raise AgentkitError(f"{out} holds files that agentkit did not make", "Name a new folder.")
    with tempfile.TemporaryDirectory(prefix="agentkit-") as scratch:
        for name, text in _pages(project).items():
            page = Path(scratch, "docs", name)
            page.parent.mkdir(parents=True, exist_ok=True)
            page.write_text(text, encoding="utf-8")
        config = {
            "site_name": html.escape(project.settings.site.title or project.checkout.name()),
            "theme": {"name": "material", "font": False},
            "use_directory_urls": False,
        }
        Path(scratch, "mkdocs.yml").write_text(yaml.safe_dump(config), encoding="utf-8")
        command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--quiet"]
        environment = {**os.environ, "NO_MKDOCS_2_WARNING": "1"}
        subprocess.run(command, cwd=scratch, env=environment, check=True)
        Path(scratch, "site", SITE_MARKER).touch()
        shutil.rmtree(out, ignore_errors=True)
        shutil.move(Path(scratch, "site"), out)
    return out


def _pages(project: Project) -> dict[str, str]:
    checked = check_reports(project, report_paths(project.reports_folder))
    for result in checked:
        for error in result.errors:
            place = f"{result.report.path}:{error.line}"
            raise AgentkitError(f"{place}: {error.message}", "Correct the report.")
    adrs = read_adrs(adr_folders(project)[0])
    cited = CitedRuns(project.reports_folder)
    targets: dict[str | int, str] = {adr.number: f"../adrs/{adr.path.stem}.html" for adr in adrs}
    targets.update({run_id: f"../runs/{run_id}.html" for run_id in cited.ids()})
    pages = {f"adrs/{adr.path.name}": _embed(adr.tokens, targets) for adr in adrs}
    for result in checked:
        pages[f"reports/{result.report.path.name}"] = _embed(result.report.tokens, targets)
    for copy in filter(None, map(cited.find, cited.ids())):
        fields = json.dumps(copy.run.describe(), indent=2)
        pages[f"runs/{copy.run.id}.md"] = f"# {copy.run.id}\n\n<pre>{html.escape(fields)}</pre>\n"
    pages["index.md"] = "# Evidence\n\n" + "".join(f"- [{name}]({name})\n" for name in pages)
    return pages


def _embed(tokens: list[Token], targets: dict[str | int, str]) -> str:
    def link(match: re.Match[str]) -> str:
        target = targets.get(int(match[1]) if match[1] else match[0])
        return f'<a href="{html.escape(target)}">{match[0]}</a>' if target else match[0]

    citation = rf"(?s)<pre>.*?</pre>|<a .*?</a>|{ADR_CITATION.pattern}|{GENERATED_RUN_ID.pattern}"
    body = re.sub(citation, link, parser().renderer.render(tokens, parser().options, {}))
    # On one line, so that MkDocs takes the whole of it as finished HTML.
    return "<div>" + body.replace("\n", "&#10;") + "</div>\n"
