"""A call's arguments or answer, laid out for reading."""

import json

from markupsafe import Markup
from pydantic_core import from_json

_CUT = "…"
_CUT_NOTICE = Markup('<p class="ak-details ak-cut">Cut short: the log keeps only the start.</p>')
_LINE = 80


def laid_out(text: str) -> Markup:
    """JSON as a list of its fields, with line ends as they print. Any other text as it is."""
    is_cut = text.endswith(_CUT)
    try:
        whole = text.removesuffix(_CUT)
        value = from_json(whole, allow_partial="trailing-strings" if is_cut else False)
    except (ValueError, TypeError):
        value = None
    shown = _value(value) if value and isinstance(value, dict | list) else _block(text)
    return shown + _CUT_NOTICE if is_cut else shown


def _value(value: object) -> Markup:
    if value is None or value in ("", [], {}):
        return Markup('<span class="ak-none">none</span>')
    if isinstance(value, dict):
        pair = Markup("<dt>{}</dt><dd>{}</dd>")
        fields = Markup().join(pair.format(key, _value(each)) for key, each in value.items())
        fits_a_line = len(str(value)) <= _LINE and "<pre>" not in fields
        style = "ak-fields ak-brief" if fits_a_line else "ak-fields"
        return Markup('<dl class="{}">{}</dl>').format(style, fields)
    if isinstance(value, list):
        item = Markup('<div class="ak-item">{}</div>')
        return Markup().join(item.format(_value(each)) for each in value)
    text = value if isinstance(value, str) else json.dumps(value)
    is_long = "\n" in text or len(text) > _LINE
    return _block(text) if is_long else Markup("<code>{}</code>").format(text)


def _block(text: str) -> Markup:
    return Markup("<pre><code>{}</code></pre>").format(text)
