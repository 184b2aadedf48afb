"""A Markdown page's code blocks, links and anchors."""

import re
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt


@dataclass
class Block:
    """A fenced block. Its first line, such as "```yaml file=a.yaml", has a language and marks."""

    language: str
    marks: dict
    text: str
    lines: slice


class Page:
    def __init__(self, path):
        self.path = path
        self.text = path.read_text(encoding="utf-8")
        self._tokens = MarkdownIt().enable("table").parse(self.text)
        self._inline = [child for token in self._tokens for child in token.children or ()]

    def blocks(self, *languages):
        """Those in one of the languages, or all."""
        for token in self._tokens:
            if token.type != "fence":
                continue
            language, *words = token.info.split() or [""]
            if language in languages or not languages:
                marks = {word.partition("=")[0]: word.partition("=")[2] for word in words}
                yield Block(
                    language, marks, token.content, slice(token.map[0] + 1, token.map[1] - 1)
                )

    def rows(self, *titles):
        """Each row of the tables that have these columns, as the Markdown of those cells."""
        table = []
        for previous, token in pairwise(self._tokens):
            if token.type == "tr_open":
                table.append([])
            elif previous.type in ("th_open", "td_open"):
                table[-1].append(token.content)
            elif token.type == "table_close":
                (head, *body), table = table, []
                if set(titles) <= set(head):
                    yield from ([row[head.index(title)] for title in titles] for row in body)

    def code_spans(self):
        return [token.content for token in self._inline if token.type == "code_inline"]

    def links(self):
        targets = (token.attrs.get("href") or token.attrs.get("src") for token in self._inline)
        return [target for target in targets if target and "://" not in target]

    def anchors(self):
        """As GitHub makes them of the headings."""
        pairs = pairwise(self._tokens)
        headings = (text.content for token, text in pairs if token.type == "heading_open")
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    def rewrite(self, changes):
        """Gives each block its new text. `changes` has pairs of both, in the page's order."""
        lines = self.text.splitlines(keepends=True)
        for block, text in reversed(changes):
            lines[block.lines] = [text]
        self.path.write_text("".join(lines), encoding="utf-8")
