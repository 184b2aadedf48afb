"""The blocks of a note."""

import pytest

from memcat.passages import markdown
from memcat.passages.markdown import Markdown

KINDS = {
    "---\na: b\n---\n# T\n": "front front front heading",
    "\ufeff# T\r\ntext\r\n\r\n": "heading text blank",
    "T\n===\none\ntwo\n---\n": "heading rule text text rule",
    "````\n```\n# a\n```\n````\n# b\n": "code code code code code heading",
    "- a\n  ```\n  # b\n  ```\n": "bullet code code code",
    "a | b\n--|--\n1 | 2\nafter\n": "row row row text",
    "> # T\n>\n> - a\n": "heading blank bullet",
    "<div>\n# T\n</div>\n<pre>\n# a\n</pre>\n": "rule heading rule code code code",
}


@pytest.mark.parametrize(("text", "kinds"), KINDS.items())
def test_kinds_of_lines(text, kinds):
    assert Markdown(text).kinds == kinds.split()


@pytest.mark.parametrize("window", [2, 3, 7])
def test_a_long_note_reads_the_same_in_pieces(monkeypatch, window):
    text = "\n".join(KINDS) * 2
    whole = Markdown(text)
    monkeypatch.setattr(markdown, "_WINDOW", window)

    assert (Markdown(text).kinds, Markdown(text).sections()) == (whole.kinds, whole.sections())
