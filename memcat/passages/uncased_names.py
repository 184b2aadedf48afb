"""People's names in scripts without capital letters: Chinese, Japanese, Korean, Arabic, Hindi."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memcat.passages.lexicon import is_given_name, is_local_name, is_surname, key
from memcat.passages.model import Span
from memcat.passages.patterns import regex

_HAN = "[\u3400-\u9fff々]"
_RUN = regex(f"{_HAN}+|[ァ-ー]+|[가-힣]+")
_HONORIFIC = regex(
    "さん|さま|様(?![々子式])|氏(?!名)|くん|ちゃん|先生|部長|課長|社長|女士|小姐|老师|老師|医生|经理|經理"
    "| ?(?:[과부팀사]장|선생|교수|대리)?님| 씨|씨(?=[가는와의께])"
)
# Words that take an honorific and name nobody: "customer", "everyone", "specification".
_NOBODY = regex(
    "(?:[客皆奥仕同模多異一各神様母父兄姉嬢娘孫供者主長医護師士屋社員那彼]|息子|担当|営業|開発|人事"
    "|ユーザー?|メンバー|スタッフ|고객|회원|선생|부모|사용자|담당자|교수|[과부팀사]장|어머|아버)$"
)
_LABEL = regex(
    r"(?:参加者|出席者|欠席者|担当者?|参会人员?|与会者|负责人|氏名|姓名|참석자|담당자)"
    r"\**[:：]\** ?\Z"
)
_LIST_GAP = regex("[、，,・/] ?")
_TITLED = regex(
    r"(?<!\w)(?:السيدة?|الدكتورة?|الأستاذة?|المهندسة?|آقای|خانم|מר|גברת|ד\"ר|श्रीमती|श्री|डॉ\.)"
    r" [\u05d0-\u05ea\u0620-\u06d3\u0900-\u0963]{2,}"
)
_ARABIC_PAIR = regex(r"(?<!\w)(?=(([\u0620-\u06d3]{3,}) ([\u0620-\u06d3]{3,})))")
_LONGEST_NAME = 6  # characters


def uncased_names(text: str, known: frozenset[str]) -> Iterator[Span]:
    yield from (found.span() for found in _TITLED.finditer(text))
    for pair in _ARABIC_PAIR.finditer(text):
        # Most Arabic names are ordinary words too, so one alone shows nothing.
        first, second = key(pair[2]), key(pair[3])
        if key(pair[1]) in known or (
            is_given_name(first) and (is_given_name(second) or is_surname(second))
        ):
            yield pair.span(1)
    yield from _with_honorifics(text)
    yield from _in_runs(text, known)


def _with_honorifics(text: str) -> Iterator[Span]:
    for honorific in _HONORIFIC.finditer(text):
        end = honorific.start()
        runs = list(_RUN.finditer(text, max(end - _LONGEST_NAME - 1, 0), end))
        if not runs or runs[-1].end() != end or _NOBODY.search(runs[-1][0]):
            continue
        start = _name_start(runs[-1][0], is_japanese=_is_among_kana(text, end))
        if start is not None:
            yield runs[-1].start() + start, honorific.end()


def _is_among_kana(text: str, position: int) -> bool:
    return bool(re.search("[ぁ-ー]|様", text[max(position - 8, 0) : position + 8]))


def _name_start(run: str, is_japanese: bool) -> int | None:
    """Where the name begins in the characters before an honorific."""
    if is_japanese or _has_surname(run, "ja"):
        return 0
    if run[0] >= "가":
        return 0 if 1 < len(run) < 5 else None
    # Chinese has no gaps at all, so the surname marks the start.
    starts = range(max(len(run) - 3, 0), len(run))
    return next((at for at in starts if is_local_name("zh", "surnames", run[at])), None)


def _in_runs(text: str, known: frozenset[str]) -> Iterator[Span]:
    listed_to = -1  # where the last item of a list of people ends
    for run in _RUN.finditer(text):
        start, end = run.span()
        is_labelled = _LABEL.search(text, max(start - 12, 0), start) is not None
        is_next = listed_to >= 0 and _LIST_GAP.fullmatch(text, listed_to, start) is not None
        is_item = (is_labelled or is_next) and 1 < len(run[0]) <= _LONGEST_NAME
        if is_item and not _NOBODY.search(run[0]) and (is_labelled or _has_any_surname(run[0])):
            spans = [(start, end)]
        else:
            spans = [(start + low, start + high) for low, high in _full_names(run[0], known)]
        yield from spans
        if spans and spans[-1][1] == end:
            listed_to = end


def _full_names(run: str, known: frozenset[str]) -> Iterator[Span]:
    if known:
        for start in range(len(run) - 1):
            ends = range(start + 2, min(start + _LONGEST_NAME, len(run)) + 1)
            yield from ((start, end) for end in ends if run[start:end] in known)
    for locale, surname_length in (("ja", 2), ("ja", 3), ("zh", 1), ("ko", 1)):
        surname, given = run[:surname_length], run[surname_length : surname_length + 2]
        if (
            len(given) == 2
            and is_local_name(locale, "surnames", surname)
            and is_local_name(locale, "names", given)
        ):
            yield 0, surname_length + 2


def _has_surname(run: str, locale: str) -> bool:
    lengths = (2, 3) if locale == "ja" else (1,)
    return any(len(run) >= n and is_local_name(locale, "surnames", run[:n]) for n in lengths)


def _has_any_surname(run: str) -> bool:
    if _has_surname(run, "ja"):
        return True
    return len(run) < 4 and (_has_surname(run, "zh") or _has_surname(run, "ko"))
