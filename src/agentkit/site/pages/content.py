"""A call's arguments or answer, laid out for reading."""

from markupsafe import Markup
from pydantic_core import from_json

_CUT = "…"
_SHORT = 80


def laid_out(text: str) -> Markup:
    """JSON as a list of its fields, with line ends as they print. Any other text as it is."""
    is_cut = text.endswith(_CUT)
    try:
        partial = text.removesuffix(_CUT)
        value = from_json(partial, allow_partial="trailing-strings" if is_cut else False)
    except (ValueError, TypeError):
        value = None
    shown = _value(value) if value and isinstance(value, dict | list) else _block(text)
    notice = Markup(
        '<p class="ak-details ak-cut">Cut short here: the log keeps only the start.</p>'
    )
    return shown + notice if is_cut else shown


def _value(value: object) -> Markup:
    if isinstance(value, dict) and value:
        pair = Markup("<dt>{}</dt><dd>{}</dd>")
        fields = (pair.format(key, _value(each)) for key, each in value.items())
        return Markup('<dl class="ak-fields">{}</dl>').format(Markup().join(fields))
    if isinstance(value, list) and value:
        items = (Markup('<div class="ak-item">{}</div>').format(_value(each)) for each in value)
        return Markup().join(items)
    if isinstance(value, str) and ("\n" in value or len(value) > _SHORT):
        return _block(value)
    if value is None or value in ("", [], {}):
        return Markup('<span class="ak-none">none</span>')
    return Markup("<code>{}</code>").format(
        str(value).lower() if isinstance(value, bool) else value
    )


def _block(text: str) -> Markup:
    return Markup("<pre><code>{}</code></pre>").format(text)
