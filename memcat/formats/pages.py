"""Fills in the HTML pages that memcat writes as files."""

from __future__ import annotations

from pathlib import Path


def render_page(template: Path, **values: object) -> str:
    """Every value is escaped, since remembered text is untrusted."""
    from jinja2 import Environment

    source = template.read_text(encoding="utf-8")
    return Environment(autoescape=True, trim_blocks=True).from_string(source).render(values)
