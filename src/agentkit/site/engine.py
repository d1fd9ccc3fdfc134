"""The MkDocs project around the pages, and running MkDocs on it."""

import html
import os
from collections.abc import Callable, Container
from pathlib import Path

import yaml

STEPS_PER_PAGE = 2

# Every page embeds the navigation, so it lists the indexes only, and its size stays fixed.
_SECTIONS = {
    "index": "Overview",
    "reports/index": "Reports",
    "runs/index": "Runs",
    "adrs/index": "Decisions",
    "agents/index": "Instructions",
    "pages/index": "Pages",
}
# A dot ends a word too, so that `Basic` finds `Overture.Basic`.
_WORD_ENDS = r"[\s\-,:!?=\[\]()`/]+|\.(?!\d)|&\w+;|;"


def configuration(title: str, names: Container[str]) -> bytes:
    """`mkdocs.yml`. It has no hook and no outside plugin, so that Zensical reads it too."""
    settings = {
        "site_name": html.escape(title),
        "use_directory_urls": False,
        "nav": [{label: f"{name}.md"} for name, label in _SECTIONS.items() if name in names],
        "not_in_nav": "*\n",
        "markdown_extensions": [],
        "plugins": [{"search": {"separator": _WORD_ENDS, "pipeline": []}}, "offline"],
        "extra": {"generator": False, "polyfills": ["assets/iframe-worker.js"]},
        "extra_css": ["assets/theme.css"],
        "extra_javascript": ["assets/theme.js"],
        "theme": {
            "name": "material",
            "font": False,
            "favicon": "assets/mark.svg",
            "logo": "assets/mark.svg",
            "features": ["navigation.tabs"],
            "palette": [
                _palette("light", "default", "material/weather-night", "dark"),
                _palette("dark", "slate", "material/weather-sunny", "light"),
            ],
        },
    }
    return yaml.safe_dump(settings, sort_keys=False).encode()


def run_mkdocs(folder: Path, step_done: Callable[[], None]) -> Path:
    """Build the project in `folder`, and return the site."""
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    from mkdocs.commands.build import build
    from mkdocs.config import load_config
    from mkdocs.plugins import BasePlugin

    class FinishedPages(BasePlugin):  # type: ignore[type-arg,no-untyped-call]
        """Takes each page past the Markdown parser, which is slow to find nothing to change."""

        def on_page_markdown(self, markdown: str, /, **_: object) -> str:
            self.page = markdown.strip()
            return ""

        def on_page_content(self, *_: object, **__: object) -> str:
            step_done()
            return self.page

        def on_post_page(self, *_: object, **__: object) -> None:
            step_done()

    config = load_config(str(folder / "mkdocs.yml"), strict=True)
    config.plugins["agentkit"] = FinishedPages()
    build(config)
    site = Path(config.site_dir)
    # These need to know the site's address, and the compressed one holds today's date.
    for name in ("404.html", "sitemap.xml", "sitemap.xml.gz"):
        (site / name).unlink(missing_ok=True)
    return site


def _palette(preference: str, scheme: str, icon: str, other: str) -> dict[str, object]:
    return {
        "media": f"(prefers-color-scheme: {preference})",
        "scheme": scheme,
        "primary": "custom",
        "accent": "custom",
        "toggle": {"icon": icon, "name": f"Switch to {other} mode"},
    }
