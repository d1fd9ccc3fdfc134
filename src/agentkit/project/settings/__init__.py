"""`agentkit.yaml`. Each section has a module, and every setting has a default."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct, field

from agentkit.project.settings.adrs import AdrSettings
from agentkit.project.settings.agents import AgentSettings
from agentkit.project.settings.gate import GateSettings
from agentkit.project.settings.hooks import HookSettings
from agentkit.project.settings.index import IndexSettings
from agentkit.project.settings.remote import RemoteSettings
from agentkit.project.settings.reports import ReportSettings
from agentkit.project.settings.review import ReviewSettings
from agentkit.project.settings.search import SearchSettings
from agentkit.project.settings.server import ServerSettings
from agentkit.project.settings.site import SiteSettings
from agentkit.project.typed_yaml import load_typed

SETTINGS_VERSION = 1


class Settings(Struct, frozen=True, kw_only=True):
    version: Annotated[int, Meta(ge=1)] = SETTINGS_VERSION
    """The format of this file. A newer one than agentkit knows is refused."""
    gate: GateSettings = field(default_factory=GateSettings)
    reports: ReportSettings = field(default_factory=ReportSettings)
    adrs: AdrSettings = field(default_factory=AdrSettings)
    agents: AgentSettings = field(default_factory=AgentSettings)
    hooks: HookSettings = field(default_factory=HookSettings)
    server: ServerSettings = field(default_factory=ServerSettings)
    remote: RemoteSettings = field(default_factory=RemoteSettings)
    index: IndexSettings = field(default_factory=IndexSettings)
    search: SearchSettings = field(default_factory=SearchSettings)
    review: ReviewSettings = field(default_factory=ReviewSettings)
    site: SiteSettings = field(default_factory=SiteSettings)
    templates: str | None = None
    """A folder whose templates replace the shipped ones of the same name."""


def load_settings(path: Path) -> Settings:
    return load_typed(path, Settings, newest_version=SETTINGS_VERSION)
