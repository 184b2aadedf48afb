"""Text as stems. They are made here, so that a query means the same on both databases."""

from __future__ import annotations

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

MOST_TERMS = 32
_SYLLABIC = "\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"  # one character may be a word
_UNSPACED = f"{_SYLLABIC}\u0e00-\u0eff\u0f40-\u0fbc\u1000-\u1049\u1780-\u17d3\u3040-\u30ff"
_WORD = re.compile(rf"([{_UNSPACED}]+)|(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])+")
_MERE_SOUND = re.compile(f"(?![{_SYLLABIC}])[{_UNSPACED}]")
_SEAM = re.compile(
    r"(?<=[a-z])(?=[A-Z])"  # get|Invoice
    r"|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})"  # HTTP|Server, but not UR|Ls
    r"|(?<=[A-Za-z]{3})(?=[0-9]+$)"  # net|30
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_LONGEST_WORD = 64
_FILLER = re.compile(
    "an?|and|are|as|at|be|by|did|do|does|for|from|how|in|is|it|of|on|or|our|s|that|the|this|to"
    "|was|we|what|when|where|which|who|why|with"
)
# A stemmer cuts endings only, and a note says "paid" where the question says "pay".
_IRREGULAR_FORMS = """
    become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought
    catch:caught child:children choose:chose,chosen come:came draw:drew,drawn drive:drove,driven
    eat:ate,eaten fall:fell,fallen feel:felt find:found fly:flew,flown forget:forgot,forgotten
    get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hear:heard hold:held
    keep:kept know:knew,known lead:led leave:left lose:lost make:made mean:meant meet:met pay:paid
    run:ran say:said see:saw,seen sell:sold send:sent speak:spoke,spoken spend:spent take:took,taken
    teach:taught tell:told think:thought throw:threw,thrown win:won write:wrote,written
"""
_BASE_FORMS = {
    form: base
    for base, _, forms in (entry.partition(":") for entry in _IRREGULAR_FORMS.split())
    for form in forms.split(",")
}
_STEMMER, _STEMMER_LOCK = Stemmer.Stemmer("english", 0), threading.Lock()


def stems(text: str) -> list[str]:
    return [_stem(word) for word in _words(text)]


def terms(query: str) -> list[str]:
    """The stems to look for. Nothing in a query is an operator."""
    words = _words(query[:10_000])
    telling = [w for w in words if not (_FILLER.fullmatch(w) or _MERE_SOUND.fullmatch(w))]
    return list(dict.fromkeys(map(_stem, telling or words)))[:MOST_TERMS]


def _words(text: str) -> list[str]:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    words: list[str] = []
    for match in _WORD.finditer(text):
        if run := match[1]:  # a script without spaces: each pair of characters, and each alone
            words += [*(run[at : at + 2] for at in range(len(run) - 1)), *run]
        else:
            words += _with_parts(match[0][:_LONGEST_WORD])
    return words


def _with_parts(word: str) -> list[str]:
    """An identifier is found whole, and by each word in it."""
    if word.isalpha() and word[1:].islower():
        return [word.casefold()]
    return [each.casefold() for each in dict.fromkeys([word, *_SEAM.split(word)])]


@lru_cache(50_000)
def _stem(word: str) -> str:
    with _STEMMER_LOCK:  # it keeps state while it works
        return str(_STEMMER.stemWord(_BASE_FORMS.get(word, word)))
