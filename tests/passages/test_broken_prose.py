"""Broken or huge prose raises nothing, leaves no name, and costs work in step with its size."""

import cProfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.passages.erasing import erased, passages

HER = "Miriam Voss"
PIECES = [
    *(
        HER,
        HER,
        f"{HER}: ",
        "Miriam",
        "Pavel Novák",
        "Pavel Novák: ",
        "She is ill",
        "I ",
        "the end",
    ),
    *(" ", ". ", ", ", "; ", " and ", "(", ")", '"', "。", "\\n", "<b>", "/", "**", "[10:01] "),
    *("\n", "\n", "\n\n", "\r\n", "\r", "# ", "## ", "- ", "  ", "> ", "```", "---", "|", "\ufeff"),
]
REPEATED = [
    f"{HER} is ill. ",
    f"Pavel Novák met {HER}, ",
    f"Pavel Novák met {HER}. It rained. ",
    f"- {HER} met Pavel Novák\n- She left\n",
    f"## {HER}\nPavel Novák is new.\n",
    f"{HER}: hi\nPavel Novák: hi, Miriam\n",
    f"> - ({HER} ",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["note", "prose", "code"]))
def test_one_purge_leaves_nothing_certain(pieces, style):
    text = "".join(pieces)

    for passage in passages(text, HER, style=style):
        assert passage.edits
        assert all(0 <= start < end <= len(text) for start, end, _ in passage.edits)
    left = passages(erased(text, HER, style=style), HER, style=style)
    assert [each for each in left if each.certainty == "certain"] == []


def calls_for(text, style):
    with cProfile.Profile() as profile:
        passages(text, HER, style=style)
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize("style", ["note", "prose"])
@pytest.mark.parametrize("piece", REPEATED)
def test_twice_the_text_is_about_twice_the_work(piece, style):
    passages(piece, HER, style=style)  # loads the word lists

    assert calls_for(piece * 60, style) < 2.5 * calls_for(piece * 30, style)
