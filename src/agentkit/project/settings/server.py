from msgspec import Struct


class ServerSettings(Struct, frozen=True, kw_only=True):
    agda: str = "agda"
    """The Agda executable, as the launcher's environment finds it."""
