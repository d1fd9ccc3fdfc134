"""The project and the commit that a report or a run comes from."""

from typing import NamedTuple

from markupsafe import Markup, escape

from agentkit.reports.privacy import PRIVATE_REPOSITORY
from agentkit.site.pages.widgets import link
from agentkit.site.repositories import Repositories

_SHORT_HASH = 12


class Origin(NamedTuple):
    project: Markup
    commit: Markup | None
    is_private: bool


def origin_of(repositories: Repositories, project: str | None, commit: str | None = None) -> Origin:
    """Both are links where the project is public and its address is known."""
    name = project or PRIVATE_REPOSITORY
    url = repositories.project_url(name)
    short = Markup("<code>{}</code>").format(commit[:_SHORT_HASH]) if commit else None
    return Origin(
        link(name, url) if url else escape(name),
        link(short, f"{url}/commit/{commit}") if url and short else short,
        name.lower() == PRIVATE_REPOSITORY,
    )
