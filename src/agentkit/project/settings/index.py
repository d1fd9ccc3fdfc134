from msgspec import Struct


class IndexSettings(Struct, frozen=True, kw_only=True):
    as_text: tuple[str, ...] = ()
    """Files that the index reads as text, since checking them would take too long. Patterns."""
