import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from agentkit.cli.command_list import CommandList
from agentkit.cli.output import PROBLEMS_FOUND, JsonFlag, say_json
from agentkit.errors import AgentkitError
from agentkit.problems import Problem
from agentkit.project.project import open_project
from agentkit.site.building import Watcher, default_folder, draft_site, write_site
from agentkit.site.output import fill_folder, owned_files
from agentkit.site.problems import SiteRefusedError
from agentkit.terminal import counted, say, short_path, warn

app = typer.Typer(
    name="site",
    cls=CommandList,
    help="Build and publish the evidence site.",
    epilog="Example: agentkit site build",
)

_PROGRESS_SECONDS = 3


class _Progress(Watcher):
    """Prints warnings, and a line now and then while a stage lasts."""

    def __init__(self) -> None:
        self.warnings: list[Problem] = []
        self._done = 0

    @contextmanager
    def stage(self, name: str, total: int | None = None) -> Iterator[Callable[[], None]]:
        ended = threading.Event()
        self._done = 0

        def tell() -> None:
            while not ended.wait(_PROGRESS_SECONDS):
                warn(f"{name}: {self._done / total:.0%}" if total else f"{name}…")

        threading.Thread(target=tell, daemon=True).start()
        try:
            yield self._step
        finally:
            ended.set()

    def _step(self) -> None:
        self._done += 1

    def warning(self, problem: Problem) -> None:
        self.warnings.append(problem)
        warn(str(problem))


@contextmanager
def _reporting(as_json: bool) -> Iterator[_Progress]:
    try:
        yield _Progress()
    except SiteRefusedError as refusal:
        warn(f"{refusal.cause}\n{refusal.remedy}")
        if as_json:
            say_json({"path": None, "problems": refusal.problems})
        raise typer.Exit(PROBLEMS_FOUND) from refusal


def _folder(help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="DIR", resolve_path=True, help=help)
    return option


@app.command(epilog="Example: agentkit site build --out public")
def build(
    out: Annotated[Path | None, _folder("Where the site goes; else inside git's folder.")] = None,
    markdown: Annotated[Path | None, _folder("Write pages to include in your own site.")] = None,
    mkdocs: Annotated[Path | None, _folder("Write a project for MkDocs or Zensical.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Build the site from reports, cited runs and ADRs."""
    project = open_project()
    folders = [folder for folder in (out, markdown, mkdocs) if folder]
    if len(folders) > 1:
        raise AgentkitError("--out, --markdown and --mkdocs exclude each other", "Give one.")
    folder = folders[0] if folders else default_folder(project)
    owned_files(folder)
    with _reporting(as_json) as progress:
        draft = draft_site(project, progress)
        if strict and progress.warnings:
            warn("The site was not built, since --strict allows no warning.")
            if as_json:
                say_json({"path": None, "problems": progress.warnings})
            raise typer.Exit(PROBLEMS_FOUND)
        if markdown or mkdocs:
            fill_folder(folder, draft.markdown() if markdown else draft.mkdocs_project())
        else:
            write_site(draft, folder, progress)
    if as_json:
        say_json({"path": folder, "pages": len(draft.pages), "problems": progress.warnings})
    elif markdown or mkdocs:
        say(f"Wrote {counted(len(draft.pages), 'page')} to {short_path(folder)}")
    else:
        say(f"Built {counted(len(draft.pages), 'page')}. Open:\n{folder / 'index.html'}")


@app.command(epilog="Example: agentkit site serve --port 8080")
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
) -> None:
    """Preview the site on loopback, and build it again on each change."""
    from agentkit.site.serving import serve_site

    # As an exception, so that the preview's folder is removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with _reporting(as_json=False) as progress:
        serve_site(open_project(), port, lambda url: say(f"Serving at {url}"), progress)


@app.command(epilog="Example: agentkit site publish --branch evidence")
def publish(
    remote: Annotated[str | None, typer.Option(metavar="NAME", help="Else origin.")] = None,
    branch: Annotated[str, typer.Option(metavar="NAME", help="The Pages branch.")] = "gh-pages",
    uncommitted: Annotated[
        bool, typer.Option("--uncommitted", help="Also publish files that no commit holds.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Publish even if live pages are lost.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Build the site and push it to a Pages branch. It never forces."""
    from agentkit.site.publishing import publish_site

    with _reporting(as_json) as progress:
        done = publish_site(
            open_project(), remote, branch, progress, uncommitted=uncommitted, replace=replace
        )
    if as_json:
        say_json(done)
    elif done.pushed:
        say(f"Published {done.commit[:12]} to {done.remote}/{done.branch}")
    else:
        say(f"{done.remote}/{done.branch} holds this site already")
