from typing import Annotated

from msgspec import Meta, Struct


class SiteSettings(Struct, frozen=True, kw_only=True):
    title: str | None = None
    """The site's name. When unset, the repository's, unless `reports.visibility` is `private`."""
    pages: tuple[str, ...] | None = None
    """Your own Markdown files, or folders of them. When unset, `pages/` in the reports folder."""
    adrs: bool | None = None
    """Whether the site shows the project's own ADRs. When unset, yes, unless
    `reports.visibility` is `private`."""
    instructions: bool | None = None
    """Whether the site shows the standing instruction and the skills. When unset, yes, unless
    `reports.visibility` is `private`."""
    projects: dict[str, Annotated[str, Meta(pattern="^https?://")]] = {}
    """The address of each project by `owner/name`, for links to its commits and issues. One that
    is not listed is taken to be on GitHub, unless `origin` is on another host."""
    source_url: Annotated[str, Meta(pattern="^https?://")] | None = None
    """Where the repository's files can be read, such as `https://example.org/lib/blob/main`.
    Links to files outside the site lead there. When unset, it follows an `origin` on GitHub."""
