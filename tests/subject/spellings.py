"""Ways to write an identifier, made with the standard library's encoders and none of memcat's."""

import html.entities
import json
import unicodedata
from urllib.parse import quote, quote_plus

from hypothesis import strategies as st

from memcat.subject import Identifier


def person(*texts):
    return [Identifier.parse(text) for text in texts]


def _each_byte(template, wanted=lambda byte: byte > 127):
    return lambda text: "".join(
        template % byte if wanted(byte) else chr(byte) for byte in text.encode()
    )


def _named_entities(text):
    names = html.entities.codepoint2name
    return "".join(f"&{names[ord(char)]};" if ord(char) in names else char for char in text)


def _go_json(text):
    escaped = json.dumps(text, ensure_ascii=False)[1:-1]
    return escaped.replace("&", r"\u0026").replace("<", r"\u003c").replace(">", r"\u003e")


def _windows_1252(text):
    return "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in text.encode())


ESCAPES = {
    "json": lambda text: json.dumps(text)[1:-1],
    "json in utf-8": lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
    "go's json": _go_json,
    "url": lambda text: quote(text, safe=""),
    "form": quote_plus,
    "url, every byte": _each_byte("%%%02x", lambda byte: True),
    "html numbers": lambda text: html.escape(text).encode("ascii", "xmlcharrefreplace").decode(),
    "html hex, every letter": lambda text: "".join(f"&#x{ord(char):X};" for char in text),
    "html names": _named_entities,
    "octal": _each_byte("\\%03o"),
    "python bytes": _each_byte("\\x%02x"),
    "python ascii": lambda text: text.encode("ascii", "backslashreplace").decode(),
    "latin-1": lambda text: text.encode().decode("latin-1"),
    "windows-1252": _windows_1252,
}
STYLES = {
    "as given": str,
    "upper": str.upper,
    "lower": str.lower,
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
}
JOINTS = [" ", "\xa0", "  ", ".", "_", "-", "+", "", "\n", "\r\n  ", "\n> ", "** **", " _", "\t"]
UNSEEN = ["\u200b", "\u202c", "**", "\x1b[1;31m", "\x1b[m\x1b[K"]
NAMES = [
    "Zoë Müller",
    "Zoe Mueller",
    "Tomás Okafor",
    "Li Wu",
    "Ann Lee",
    "Éva Öz",
    "Łukasz Żółć",
    "Tomáš Kůň",
    "Nguyễn Thị Hương",
    "Jean-Luc O'Brien",
    "Ann van Dam",
    "Mary Jane Wu",
    "Jürgen Groß",
    "Þóra Ås",
    "Əli Məmmədov",
    "Иван Петров",
    "Νίκος Παππάς",
    "דוד כהן",
    "أحمد علي",
    "王小明",
    "𠮷田 がく",
    "김민준",
    "प्रिया शर्मा",
]
OTHERS = {
    "zoe.mueller@example.com": [
        "zoe.mueller@example.com",
        "zoe.mueller @example.com",
        "zoe.mueller [at] example [dot] com",
    ],
    "ann@x.com": ["ann@x.com", "ann+news@x.com", "ann_at_x_com"],
    "+1 415 555 0134": ["+14155550134", "(415) 555-0134", "415\xa0555\u20110134", "415.555.0134"],
    "+33 6 12 34 56 78": ["06 12 34 56 78", "+33\xa06\xa012\xa034\xa056\xa078", "0612345678"],
    "cust-4821": ["cust-4821", "cust_4821", "cust #4821", "cust4821"],
    "ab/12": ["ab/12", "ab12"],
    "U024BE7LH": ["U024BE7LH"],
}


@st.composite
def mentions(draw, identifiers=(*NAMES, *OTHERS), layers=3):
    """An identifier, and a sentence that names it under a stack of escapes."""
    identifier = draw(st.sampled_from(identifiers))
    if identifier in OTHERS:
        written = draw(st.sampled_from(OTHERS[identifier]))
    else:
        written = draw(st.sampled_from(JOINTS)).join(identifier.split())
    written = STYLES[draw(st.sampled_from(list(STYLES)))](written)
    inside = [at for at in range(1, len(written)) if written[at - 1 : at + 1].isalpha()]
    if inside and draw(st.integers(0, 3)) == 0:
        at = draw(st.sampled_from(inside))
        written = written[:at] + draw(st.sampled_from(UNSEEN)) + written[at:]
    before, after = draw(st.sampled_from([("", ""), ("ask ", " today"), ("x\n", "\ny"), "()"]))
    text = before + written + after
    for name in draw(st.lists(st.sampled_from(list(ESCAPES)), max_size=layers)):
        text = ESCAPES[name](text)
    return identifier, text
