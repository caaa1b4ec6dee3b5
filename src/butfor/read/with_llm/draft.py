"""Finds the notation in a reply, however it is fenced, labelled or wrapped in prose."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

MOST_LINES = 2000
_LONGEST_LINE = 4000

_STRING = r'"(?:[^"\\]|\\.)*+"'
_NAME = rf"(?:\w++|{_STRING})"
_FENCE = re.compile(r"^[ \t]*+(?:```|~~~)[\w-]*+[ \t]*+$|```", re.MULTILINE)
_BULLET = re.compile(r"^(?:[-*•>]|\d+[.)])\s+")
_CODE = re.compile(rf'(?:[^"#]++|{_STRING}|")*+')
_QUOTATION = re.compile(r'"((?:[^"\\]|\\.)++)"|“([^“”]++)”')
_LABEL = re.compile(r"^[#*\s]*+(query|question|q|model|notation)[*\s]*+(?::[*\s]*+|$)", re.I)
_QUERY_MARK = re.compile(r"^(?:\?\s*+|query(?:\s*+=\s*+|\s++))", re.IGNORECASE)
_OPTION = re.compile(rf"(?:option|choice)\s++({_STRING}|\(?\w\)?)\s*+:\s*+(.*)", re.IGNORECASE)
_UNREAD = re.compile(rf"unread\s++({_STRING})(?:\s++because\s++({_STRING}))?")
_CALL = re.compile(r"\(*+(?:P\s*+|\w++)\(")
_STATED = re.compile(r"P\s*+\([^()]*+(?:\([^()]*+\)[^()]*+)*+\)\s*+(==?|[<>]=|[≤≥])\s*+[-\d.]")
_OTHER_STATEMENT = re.compile(
    rf"{_NAME}\s*+(?:<?->|<-|[→↔]|=|in\s*+\{{)|(?:latent|binary|actual|ignore)\s"
)


class Role(Enum):
    STATEMENT = auto()
    QUERY = auto()
    OPTION = auto()
    UNREAD = auto()


@dataclass(frozen=True)
class Line:
    role: Role
    code: str
    """The notation, or for an `unread` line, the reason."""
    quotations: tuple[str, ...] = ()
    working: str = ""
    """The arithmetic that gives its number."""
    assumed: bool = False


def find_lines(reply: str) -> list[Line]:
    """The lines of the reply's last version of the model, and those that ask about it."""
    parts = _FENCE.split(_unwrapped(reply))
    blocks = [list(_lines(part, fenced=at % 2 == 1)) for at, part in enumerate(parts)]
    lines = _last_version(blocks[1::2]) or _last_version(blocks[::2])
    if not _asks(lines):
        asking = ([line for line in block if _asks([line])] for block in reversed(blocks))
        lines += next(filter(None, asking), [])
    # `P(y) >= 0.5` may state a limit or ask about one.
    if lines and not _asks(lines) and (last := _STATED.match(lines[-1].code)) and last[1] != "=":
        lines[-1] = replace(lines[-1], role=Role.QUERY)
    return lines


def _asks(lines: Iterable[Line]) -> bool:
    return any(line.role is not Role.STATEMENT for line in lines)


def _last_version(blocks: list[list[Line]]) -> list[Line]:
    """A model may be spread over several blocks. One that follows a query starts afresh."""
    lines: list[Line] = []
    for block in blocks:
        if _asks(lines) and any(line.role is Role.STATEMENT for line in block):
            lines = []
        lines += block
    return lines if any(line.role in (Role.STATEMENT, Role.UNREAD) for line in lines) else []


def _unwrapped(reply: str) -> str:
    """The notation in `{"model": ..., "query": ...}`. Any other reply is left as it is."""
    try:
        fields = json.loads(reply[reply.index("{") : reply.rindex("}") + 1])
        model = fields["model"]
        lines = [model] if isinstance(model, str) else model
        return "\n".join(["```", *lines, f"query: {fields.get('query') or ''}", "```"])
    except (ValueError, RecursionError, KeyError, TypeError):
        return reply


def _lines(text: str, fenced: bool) -> Iterator[Line]:
    """Outside a fence, what does not look like notation is prose. Inside, it is a mistake."""
    for raw in text.splitlines():
        written = _BULLET.sub("", raw.strip()[:_LONGEST_LINE]).lstrip("`")
        label = _LABEL.match(written)
        written = written[label.end() if label else 0 :].strip("` ")
        written, marked = _QUERY_MARK.subn("", written)
        if not (line := _line(written)):
            continue
        is_call = bool(_CALL.match(line.code))
        is_labelled = marked or (label and label[1].lower().startswith("q"))
        if line.role is not Role.STATEMENT:
            yield line
        elif is_call and (is_labelled or not _STATED.match(line.code)):
            code = line.code.rstrip("=?. ")
            if fenced or is_labelled or re.search(r"[)\d%]$", code):
                yield replace(line, role=Role.QUERY, code=code)
        elif label and label[1].lower() == "query":
            yield replace(line, role=Role.QUERY)
        elif is_call or _OTHER_STATEMENT.match(line.code) or (fenced and not label):
            yield line


def _line(written: str) -> Line | None:
    found = _CODE.match(written)
    code, comment = (found[0].strip("` \t"), written[found.end() :]) if found else ("", "")
    if not code:
        return None
    quotations = tuple(map(_unquoted, (each[0] for each in _QUOTATION.finditer(comment))))
    if option := _OPTION.fullmatch(code):
        return Line(Role.OPTION, option[2], (_unquoted(option[1]),))
    if unread := _UNREAD.fullmatch(code):
        return Line(Role.UNREAD, _unquoted(unread[2] or ""), (_unquoted(unread[1]),))
    remark = _QUOTATION.sub("", comment)
    working = remark.partition("=")[2].strip()
    return Line(Role.STATEMENT, code, quotations, working, "assumed" in remark.lower())


def _unquoted(text: str) -> str:
    return re.sub(r'\\(["\\n])', lambda m: m[1].replace("n", " "), text.strip('"“”'))
