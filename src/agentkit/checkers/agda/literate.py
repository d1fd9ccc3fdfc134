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
    begin=re.compile(r"\\agda\{"),
    end=re.compile(r"^\}"),
    lookalike=re.compile(r"^\\agda\s*\{", re.IGNORECASE),
)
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
        bare = lines[index].strip()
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
    """reStructuredText: code is what is indented beneath a line that ends in `::`."""
    code, opener_depth = [], None
    for line in lines:
        bare, depth = line.strip(), len(line) - len(line.lstrip())
        if bare and opener_depth is not None and depth <= opener_depth:
            opener_depth = None
        code.append("" if opener_depth is None else line)
        if opener_depth is None and bare.endswith("::") and not bare.startswith(".. "):
            opener_depth = depth
    return Literate("\n".join(code), [])
