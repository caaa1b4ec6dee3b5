"""The prose of a text, Markdown or HTML document, and what it says about itself."""

from __future__ import annotations

import json
import re
import tomllib
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from butfor.evaluate.datasets.records import fold

if TYPE_CHECKING:
    from bs4 import BeautifulSoup

DATES = (
    *("article_published_time", "datepublished", "date_published", "published", "published_at"),
    *("publishedat", "published_date", "publish_date", "publishdate", "publication_date"),
    *("webpublicationdate", "pubdate", "pub_date", "citation_publication_date", "citation_date"),
    *("dcterms_issued", "dc_date_issued", "dc_date", "dcterms_date", "date"),
)
"""Fields that date a document, the surest first. A date of change says nothing of freshness."""

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(.{0,20000}?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.S
)
_HEADER = re.compile(r"\s*(?:[A-Za-z][\w -]{0,24}:[ \t].{0,200}\n)+")
_FIELD = re.compile(r"^([A-Za-z][\w -]*):[ \t]+(.+)", re.MULTILINE)
_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|body|article|div|p)\b", re.I)
_NOT_PROSE = "title, script, style, noscript, template, svg, nav, aside, footer, button, [hidden]"
_BLOCKS = frozenset(
    {"p", "div", "section", "article", "header", "blockquote", "pre", "figcaption", "li", "dt"}
    | {"dd", "tr", "br", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
)
_PUBLISHED = "time[pubdate], time.published, time.dt-published, article header time:not(.updated)"


@dataclass(frozen=True)
class Page:
    text: str
    fields: Mapping[str, Any]
    """Under `fold` of their names."""


def from_text(text: str) -> Page:
    return from_html(text) if _PAGE.match(text) else _part_front_matter(text)


def from_markdown(text: str) -> Page:
    from markdown_it import MarkdownIt

    page = _part_front_matter(text)
    soup = _parse(MarkdownIt().enable("table").render(page.text))
    return Page(_prose(soup, whole=True), page.fields)


def from_html(text: str) -> Page:
    page = _part_front_matter(text)
    soup = _parse(page.text)
    fields: dict[str, Any] = {}
    for name, value in (*page.fields.items(), *_html_fields(soup)):
        if value:
            fields.setdefault(fold(name), value)
    return Page(_prose(soup), fields)


def _part_front_matter(text: str) -> Page:
    """YAML or TOML between fences, or bare lines such as `Date: ...` at the very top."""
    import yaml  # type: ignore[import-untyped]

    if fenced := _FRONT_MATTER.match(text):
        fields: object = dict(_FIELD.findall(fenced[2]))  # For a title with a bare colon, say.
        with suppress(ValueError, RecursionError, yaml.YAMLError):
            is_toml = fenced[1] == "+++"
            fields = tomllib.loads(fenced[2]) if is_toml else yaml.load(fenced[2], yaml.BaseLoader)
        if fields and isinstance(fields, dict):
            return Page(text[fenced.end() :].strip(), _folded(fields))
    header = _HEADER.match(text)
    return Page(text.strip(), _folded(dict(_FIELD.findall(header[0]))) if header else {})


def _folded(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {fold(name): each for name, each in fields.items() if not isinstance(each, list | dict)}


def _parse(html: str) -> BeautifulSoup:
    from bs4 import BeautifulSoup

    with warnings.catch_warnings(action="ignore"):  # It remarks on text that looks like a path.
        return BeautifulSoup(html, "html.parser")


def _html_fields(soup: BeautifulSoup) -> Iterator[tuple[str, Any]]:
    for tag in soup.select("meta[content]"):
        yield str(tag.get("property") or tag.get("name") or tag.get("itemprop")), tag["content"]
    for script in soup.select('script[type="application/ld+json"]'):
        with suppress(ValueError, RecursionError, AttributeError, TypeError):
            data = json.loads(script.get_text(), strict=False)
            for thing in data if isinstance(data, list) else data.get("@graph", [data]):
                yield "datePublished", thing.get("datePublished")
    for tag in soup.select("[itemprop=datePublished]"):
        yield "datePublished", tag.get("datetime") or tag.get("content") or tag.get_text()
    for tag in soup.select(_PUBLISHED):
        yield "date", tag.get("datetime") or tag.get_text()
    for tag in soup.select("link[rel=canonical]"):
        yield "url", tag.get("href")
    if soup.title:
        yield "title", soup.title.get_text()


def _prose(soup: BeautifulSoup, whole: bool = False) -> str:
    """A paragraph for each block of the page's main part."""
    for tag in soup.select(f"{_NOT_PROSE}, body > header"):
        tag.extract()
    # Teasers for other stories are marked as articles too.
    mains = [] if whole else soup.select("article") or soup.select("main")
    root = max(mains, key=lambda tag: len(tag.get_text()), default=soup)
    for tag in root.find_all([*_BLOCKS, "td", "th"]):
        gap = "\0" if tag.name in _BLOCKS else " "
        tag.insert(0, gap)
        tag.append(gap)
    paragraphs = (" ".join(block.split()) for block in root.get_text().split("\0"))
    return "\n\n".join(filter(None, paragraphs))
