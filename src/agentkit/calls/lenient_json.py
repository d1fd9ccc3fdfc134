"""JSON as programs really write it, with invalid UTF-8, lone surrogates and NaN."""

import json
import re
from typing import Any, TypeVar

import msgspec

Value = TypeVar("Value")

# msgspec's own errors are ValueErrors. Deep nesting ends in a RecursionError.
JSON_ERRORS = (ValueError, RecursionError)

# Three bytes of text can become a hundred in memory, so a limit on size is not enough.
MAX_VALUES = 4_000_000

_ANYTHING = msgspec.json.Decoder()
_SURROGATE = re.compile("[\ud800-\udfff]")


def has_too_many_values(data: bytes | str | msgspec.Raw) -> bool:
    """An estimate from above, made without parsing."""
    if len(data) <= MAX_VALUES:
        return False
    if isinstance(data, str):
        return sum(map(data.count, "{[,")) > MAX_VALUES
    return sum(map(bytes(data).count, b"{[,")) > MAX_VALUES


def decode(data: bytes | str | msgspec.Raw, decoder: msgspec.json.Decoder[Value]) -> Value:
    """Raises one of JSON_ERRORS. The text in the result can always be encoded."""
    if has_too_many_values(data):
        raise ValueError("too many values")
    try:
        return decoder.decode(data)
    except msgspec.ValidationError:
        raise
    except ValueError:
        text = data if isinstance(data, str) else bytes(data).decode(errors="replace")
        value = json.loads(text, parse_constant=lambda _: None, strict=False)
        return decoder.decode(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))


def parse(data: bytes | str | msgspec.Raw) -> Any:
    """The value, or None if this is no JSON."""
    try:
        return decode(data, _ANYTHING)
    except JSON_ERRORS:
        return None
