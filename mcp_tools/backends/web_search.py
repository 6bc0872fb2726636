"""Searching the web, through Serper or through the keyless ddgs library."""

import math
import os
from dataclasses import dataclass
from typing import Any

from mcp_tools.backends.retry import retried

SERPER_KEY = "SERPER_API_KEY"
_REQUEST_SECONDS = 20
_PAGE = 10
_ALWAYS_FOUND = "weather forecast today"


@dataclass(frozen=True)
class Hit:
    title: str
    text: str
    source: str

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.title, self.text))) + (f"\nSource: {self.source}" if self.source else "")


def serper(query: str, count: int) -> list[Hit]:
    """Page by page, since a free key may not ask for more than one page's results at once."""
    hits: list[Hit] = []
    for page in range(1, math.ceil(count / _PAGE) + 1):
        found = _serper_page({"q": query, "num": _PAGE} | ({"page": page} if page > 1 else {}))
        hits = list(dict.fromkeys(hits + found))
        if not found or len(hits) >= count:
            break
    return hits


def _serper_page(request: dict[str, object]) -> list[Hit]:
    import httpx2

    key = os.environ[SERPER_KEY].strip()
    url = f"{(os.environ.get('SERPER_URL') or 'https://google.serper.dev').rstrip('/')}/search"

    def send() -> list[Hit]:
        response = httpx2.post(url, json=request, headers={"X-API-KEY": key}, timeout=_REQUEST_SECONDS)
        try:
            return _serper_hits(response.raise_for_status().json())
        except (AttributeError, KeyError, TypeError) as error:
            raise ValueError("not the shape of a search") from error

    return retried("Serper", send, key)


def _serper_hits(reply: dict[str, Any]) -> list[Hit]:
    if not {"organic", "searchParameters"} & reply.keys():
        raise KeyError("organic")
    hits = []
    if box := reply.get("answerBox"):
        answer = " ".join(str(box[field]) for field in ("answer", "snippet") if box.get(field))
        hits.append(Hit("Answer box", answer or box.get("title", ""), box.get("link", "")))
    if graph := reply.get("knowledgeGraph"):
        facts = [graph.get("type"), graph.get("description")]
        facts += [f"{name}: {value}" for name, value in (graph.get("attributes") or {}).items()]
        source = graph.get("descriptionLink") or graph.get("website", "")
        hits.append(Hit(f"{graph.get('title', '')} knowledge graph".strip(), "; ".join(filter(None, facts)), source))
    for page in reply.get("organic") or []:
        text = " - ".join(filter(None, (page.get("date"), page.get("snippet"))))
        hits.append(Hit(page.get("title", ""), text, page.get("link", "")))
    return hits


def ddgs(query: str, count: int) -> list[Hit]:
    import httpx2

    def send() -> list[Hit]:
        # ddgs says "no results" when the engines refuse it too. That is an outage, and must not count against a trial.
        hits = _ddgs_hits(query, count)
        if not hits and not _ddgs_hits(_ALWAYS_FOUND, 1):
            raise httpx2.NetworkError("no search engine answered")
        return hits

    return retried("ddgs", send, key="")


def _ddgs_hits(query: str, count: int) -> list[Hit]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    try:
        pages = DDGS(timeout=_REQUEST_SECONDS // 2).text(query, max_results=count)
    except DDGSException:
        return []
    return [Hit(page["title"], page["body"], page["href"]) for page in pages]
