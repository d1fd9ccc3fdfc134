from typing import Annotated

from msgspec import Meta, Struct


class SearchSettings(Struct, frozen=True, kw_only=True):
    weights: Annotated[str, Meta(min_length=1)] | None = None
    """A file from `bench retrieval --fit`, whose ranking weights replace the shipped ones."""
