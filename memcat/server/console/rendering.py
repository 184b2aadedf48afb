"""Turns templates into responses. Whatever a machine or a person wrote stays text."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from memcat.model import epoch, short_hash, well_formed
from memcat.server.console import wording
from memcat.server.console.browser import browser_of

HOME = "/console"
STYLE = Path(__file__).with_name("console.css").read_text(encoding="utf-8")

# Controls, and the marks that would let one name reorder the text around it.
_HIDDEN = re.compile("[\0-\b\v\f\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SPANS = (("day", 86400), ("hour", 3600), ("minute", 60))


def url(path: str = "", /, **query: object) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{HOME}{path}?{urlencode(given, errors='replace')}".rstrip("?")


def redirect(path: str = "", /, **query: object) -> Response:
    return RedirectResponse(url(path, **query), 303)


def download(name: str, content: bytes | str, media_type: str) -> Response:
    disposition = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type=media_type, headers=disposition)


def render(request: Request, template: str, /, **facts: Any) -> Response:
    browser, caller = browser_of(request), getattr(request.state, "caller", None)
    path, query = request.scope["path"].removeprefix(HOME), dict(request.query_params)
    notice = wording.NOTICES.get(query.pop("done", ""))
    page = templates.get_template(f"{template}.html").render(
        user=caller and caller.identity,
        may=cache(lambda action: caller and caller.decide(action).permit),
        csrf=browser.csrf_token,
        path=path,
        query=query,
        here=partial(_changed, path, query),
        notice=notice,
        error=getattr(request.state, "error", None),
        **facts,
    )
    page = _HIDDEN.sub(lambda found: ascii(found[0])[1:-1], well_formed(page))
    return browser.keep_cookie(HTMLResponse(page))


def compile_templates() -> None:
    for name in templates.list_templates():
        templates.get_template(name)


def _changed(path: str, query: Mapping[str, str], /, **changes: object) -> str:
    """This page's address with other filters, which start again at the first page."""
    return url(path, **{**query, "page": None, **changes})


def _count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _day(written: str) -> str:
    day = date.fromisoformat(written[:10])
    return f"{day.day} {day:%b %Y}"


def _ago(moment: str) -> str:
    seconds = time.time() - (epoch(moment) or 0)
    spans = (_count(int(seconds // size), unit) for unit, size in _SPANS if seconds >= size)
    return next((f"{span} ago" for span in spans), "just now")


templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.globals.update(url=url, words=wording, style_version=short_hash(STYLE))
templates.filters.update(count=_count, day=_day, ago=_ago, number="{:,}".format)
