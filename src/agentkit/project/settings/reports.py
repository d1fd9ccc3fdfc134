from msgspec import Struct


class ReportSettings(Struct, frozen=True, kw_only=True):
    folder: str = "reports"
    """Where field reports go. It may be in another repository."""
