from msgspec import Struct


class ReviewSettings(Struct, frozen=True, kw_only=True):
    accepted_assumptions: tuple[str, ...] = ()
    """Full names, or their endings, of assumptions on which a proof may come to rest unflagged."""
