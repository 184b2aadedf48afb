"""Where sentences end."""

import pytest

from memcat.passages.sentences import sentence_around, sentences_in

# A bar stands for the blank between two sentences.
TEXTS = [
    "She is at Initech Ltd. and earns well.|It is so.",
    "She is at Initech Ltd.|The build is red.",
    "She owes approx. 40 EUR, e.g. for rent.|Fine.",
    "See Dr. Berg at 9 a.m. on Friday.|Go.",
    "Ask J. R. Berg.|She lacks vitamin D.|The end.",
    "Her room is no. 12 now.|She said no.|Go on.",
    "Sie ist am 12. Juni bzw. im 3. Stock gestürzt.|Gut.",
    "She is 47.|May is near.",
    "Mme. Berg habite av. Foch.|Voilà.",
    'She loves "Help!" and sings it.|Really?|Yes!',
    "she is ill... or not.|fix the build",
    "It is v1.2 of a.py now.|Good.",
]


@pytest.mark.parametrize("marked", TEXTS)
def test_sentences(marked):
    text = marked.replace("|", " ")

    spans = list(sentences_in(text, (0, len(text))))

    assert [text[start:end] for start, end in spans] == marked.split("|")
    assert [sentence_around(text, end - 2, end - 1) for _, end in spans] == spans


def test_text_with_no_blank_is_read_in_long_steps():
    assert list(sentences_in("x" * 5000, (0, 5000))) == [(0, 2000), (2000, 4000), (4000, 5000)]
