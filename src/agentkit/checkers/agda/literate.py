"""Literate Agda, split into code and prose by Agda's rules, which are not Markdown's."""

import re
from typing import NamedTuple


class Literate(NamedTuple):
    code: str
    """With the prose blanked, so that lines keep their numbers."""
    skipped: list[int]
    """Lines that look as if they opened Agda code, and do not."""


class _Fences(NamedTuple):
    marks: str
    """One of these characters is in any line that matters. Few lines have one."""
    begin: re.Pattern[str]
    end: re.Pattern[str]
    lookalike: re.Pattern[str]
    other: re.Pattern[str] | None = None
    """Opens a block in another language, inside which nothing opens code."""


_MARKDOWN = _Fences(
    marks="`~",
    begin=re.compile(r"```(?:agda)?$"),
    end=re.compile(r"^```$"),
    lookalike=re.compile(r"^(?:```|~~~)[`~]*+\s*+\{?\s*+\.?agda(?![\w-])", re.IGNORECASE),
    other=re.compile(r"^```[a-zA-Z0-9-]*$"),
)
_TEX = _Fences(
    marks="\\",
    begin=re.compile(r"^(?>(?:[^\\%]|\\(?!begin\{code\}).)*)\\begin\{code\}"),
    end=re.compile(r"^\\end\{code\}"),
    lookalike=re.compile(r"^\\begin\s*\{\s*code\s*\}", re.IGNORECASE),
)
_ORG = _Fences(
    marks="#",
    begin=re.compile(r"#\+begin_src agda2(?:\s|$)", re.IGNORECASE),
    end=re.compile(r"^#\+end_src", re.IGNORECASE),
    lookalike=re.compile(r"^#\+begin_src\s+agda", re.IGNORECASE),
)
_FORESTER = _Fences(
    marks="{}",
    begin=re.compile(r"^(?>(?:[^\\%]|\\(?!agda\{).)*)\\agda\{"),
    end=re.compile(r"^\}"),
    lookalike=re.compile(r"^\\agda\s*\{", re.IGNORECASE),
)
_SPACE = " \t\r\f\v"
_RST_COMMENT = re.compile(r"\.\.(?:[ \t\r\f\v]|$)")
_FENCES = {"md": _MARKDOWN, "typ": _MARKDOWN, "org": _ORG, "tree": _FORESTER}


def split_literate(name: str, text: str) -> Literate:
    markup = name.rpartition(".")[2]
    if markup == "agda":
        return Literate(text, [])
    if markup == "rst":
        return _split_indented(text.split("\n"))
    return _split_fenced(text.split("\n"), _FENCES.get(markup, _TEX))


def _split_fenced(lines: list[str], fences: _Fences) -> Literate:
    code, skipped, state = [""] * len(lines), [], "prose"
    marked = {index for mark in fences.marks for index, line in enumerate(lines) if mark in line}
    start = 0
    for index in sorted(marked):
        bare = lines[index].strip(_SPACE)
        if state != "prose" and fences.end.search(bare):
            if state == "code":
                code[start:index] = lines[start:index]
            state = "prose"
        elif state == "prose" and fences.begin.search(bare):
            state, start = "code", index + 1
        elif state != "code":
            if fences.lookalike.search(bare):
                skipped.append(index + 1)
            if fences.other and fences.other.search(bare):
                state = "other"
    if state == "code":
        code[start:] = lines[start:]
    return Literate("\n".join(code), skipped)


def _split_indented(lines: list[str]) -> Literate:
    """reStructuredText: after a line that ends in `::`, code is the next indented line, and those
    that begin with the same indent. How far the `::` is indented does not matter to Agda."""
    code, indent, is_opened = [], None, False
    for line in lines:
        if line.strip():
            if is_opened:
                indent, is_opened = line.removesuffix(line.lstrip()) or None, False
            if not (indent and line.startswith(indent)):
                bare, indent = line.strip(_SPACE), None
                is_opened = bare.endswith("::") and not _RST_COMMENT.match(bare)
        code.append(line if indent else "")
    return Literate("\n".join(code), [])
