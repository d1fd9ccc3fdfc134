from msgspec import Struct


class SiteSettings(Struct, frozen=True, kw_only=True):
    title: str | None = None
    """The repository's name when unset."""
