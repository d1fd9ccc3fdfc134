from msgspec import Struct


class AdrSettings(Struct, frozen=True, kw_only=True):
    folder: str | None = None
    """The folder of the project's own ADRs. Found in the usual places when unset."""
    others: dict[str, str] = {}
    """The ADR folders of other repositories that the record draws on, by `owner/name`."""
