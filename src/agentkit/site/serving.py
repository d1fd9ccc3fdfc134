"""A preview on loopback, which is built again whenever the record changes."""

import errno
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import urlsplit

from agentkit.errors import AgentkitError
from agentkit.project.project import Project, open_project
from agentkit.resources import shipped
from agentkit.site.building import Watcher, build_site
from agentkit.site.record import input_paths
from agentkit.stamps import Stamp, stamp_of
from agentkit.terminal import warn

HOST = "127.0.0.1"
POLL_SECONDS = 0.4

_BUILD_NUMBER = "/.build"


class _Preview(ThreadingHTTPServer):
    def __init__(self, port: int, folder: Path) -> None:
        super().__init__((HOST, port), _Handler)
        self.folder = folder
        self.builds = 0

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser that leaves in the middle of an answer is no fault."""


class _Handler(SimpleHTTPRequestHandler):
    server: _Preview

    def __init__(self, request: Any, client: Any, server: _Preview) -> None:
        super().__init__(request, client, server, directory=str(server.folder))

    def parse_request(self) -> bool:
        if not super().parse_request():
            return False
        # Otherwise any web page could read the preview, by pointing its own name at loopback.
        if self.headers.get("Host", "").partition(":")[0] not in (HOST, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
            return False
        return True

    def do_GET(self) -> None:
        path = Path(self.translate_path(self.path))
        page = path / "index.html" if urlsplit(self.path).path.endswith("/") else path
        if self.path == _BUILD_NUMBER:
            self._answer("text/plain", str(self.server.builds))
        elif page.suffix == ".html" and page.is_file():
            reload = (shipped("templates") / "site/reload.js").read_text(encoding="utf-8")
            script = f'<script data-build="{self.server.builds}">{reload}</script></body>'
            self._answer("text/html", page.read_text(encoding="utf-8").replace("</body>", script))
        else:
            super().do_GET()

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _answer(self, kind: str, text: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())


def serve_site(
    project: Project, port: int, announce: Callable[[str], None], watcher: Watcher | None = None
) -> NoReturn:
    """Runs until interrupted. After a change that fails to build, the last good site stays up."""
    with (
        tempfile.TemporaryDirectory(prefix="agentkit-") as scratch,
        _listen(port, Path(scratch)) as server,
    ):
        seen = _stamps(project)
        build_site(project, server.folder, watcher)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            announce(f"http://{HOST}:{server.server_port}/")
            while True:
                time.sleep(POLL_SECONDS)
                if (now := _stamps(project)) != seen:
                    seen, project = now, _rebuild(project, server, watcher)
        finally:
            server.shutdown()


def _listen(port: int, folder: Path) -> _Preview:
    try:
        return _Preview(port, folder)
    except OSError as error:
        if error.errno not in (errno.EADDRINUSE, errno.EACCES):
            raise
        raise AgentkitError(
            f"port {port} cannot be used: {error.strerror}",
            "Name another with --port; 0 takes any that is free.",
        ) from error


def _rebuild(project: Project, server: _Preview, watcher: Watcher | None) -> Project:
    try:
        project = open_project(project.root)
        build_site(project, server.folder, watcher)
    except AgentkitError as error:
        warn(f"{error.cause}\n  {error.remedy}")
    except OSError as error:
        warn(f"agentkit: {error}")
    else:
        server.builds += 1
        warn("Rebuilt.")
    return project


def _stamps(project: Project) -> dict[str, Stamp | None]:
    """Polled, not watched, since a folder may not exist yet and the settings may name others."""
    return {name: stamp_of(name) for name in _input_files(project)}


def _input_files(project: Project) -> Iterator[str]:
    for path in input_paths(project):
        yield str(path)
        for parent, folders, names in os.walk(path):
            folders[:] = [name for name in folders if not name.startswith(".")]
            yield from (f"{parent}/{name}" for name in names if not name.startswith("."))
