"""A MkDocs hook: it adds this repository's own record to the manual, under `record/`."""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation

from agentkit.errors import AgentkitError
from agentkit.project.project import open_project
from agentkit.site.building import draft_site


def on_files(files: Files, config: MkDocsConfig) -> Files:
    try:
        draft = draft_site(open_project(Path(config.config_file_path).parent))
    except AgentkitError as error:
        raise PluginError(f"{error.cause}\n{error.remedy}") from error
    for name, content in draft.markdown().items():
        files.append(File.generated(config, f"record/{name}", content=content))
    # An ADR is shown once, in the record, and the manual's links to its file lead there.
    for file in files:
        page = files.get_file_from_path(f"record/adrs/{file.name}/index.md")
        if page and file.src_uri.startswith("adr/"):
            file.inclusion = InclusionLevel.EXCLUDED
            file.url = page.url
    return files


def on_nav(nav: Navigation, files: Files, **_: object) -> Navigation:
    """A page that `nav` does not list has no sidebar, so each borrows the record's section."""
    sections = {page.file.src_uri: page.parent for page in nav.pages}
    for file in files.documentation_pages():
        if file.page and file.src_uri.startswith("record/") and file.src_uri not in sections:
            file.page.parent = sections.get("record/index.md")
    return nav
