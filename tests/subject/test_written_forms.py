"""What languages, messengers, tools and mail do to an identifier. Marked as in `test_matcher`."""

import base64
import json
import quopri
import random
import textwrap
from email.header import Header

import pytest

from memcat.subject import Matcher
from memcat.subject.prefilter.native import search
from tests.subject.engines import ENGINES, need_skim, triggers_on
from tests.subject.spellings import person
from tests.subject.test_matcher import marked, unmarked
from tests.subject.test_properties import check_triggers

CASES = {
    # case endings
    "Jens Holm": [
        "‹Jens Holms› bil",
        "‹Jens Holmille›",
        "‹Jens› Holmberg",
        "Mogens Holmes",
    ],
    "Aino Virtanen": ["‹Aino Virtasen› loma", "‹Aino Virtaselle›", "‹Aino› Virtala"],
    "Ilona Molnár": ["‹Ilona Molnárnak›", "‹Ilona Molnárral›"],
    "Ewa Kowalska": ["dla ‹Ewy Kowalskiej›", "z «Ewą Kowalską»"],
    "Hanna Bąk": ["dla ‹Hanny Bąk›", "Joanny bakery"],
    "Marek Jelínek": ["od ‹Marka Jelínka›", "‹Markovi Jelínkovi›"],
    "Ольга Иванова": ["с ‹Ольгой Ивановой›", "‹Ольга› Ивановская"],
    "Emre Aydın": ["«Emre Aydın»'ın izni"],
    "Will Banks": ["we will banksia"],
    # second surnames and particles
    "Lucía Ferrer": [
        "‹Lucía Ferrer Bonet› signs",
        "‹Lucía Ferrer de Castro›",
        "«Lucía Ferrer» de Valencia",
        "«Lucía Ferrer» Email: none",
        "«Lucía Ferrer» Account Notes",
        "«Lucía Ferrer» y Pablo",
    ],
    "Nora Quill": ["‹Nora Quill Ibáñez›", "dass «Nora Quill» Urlaub hat", "«Nora Quill» Dublin"],
    "Ans van de Wal": [
        "«Wal, Ans van de» is late",
        "«Ans v.d. Wal»",
        "‹Ans Wal›",
        "a van de luxe",
    ],
    "Brugge, Joost ter": ["«Joost ter Brugge»", "«BRUGGE, JOOST TER»"],
    # quoting and damage
    "Orla O'Keeffe": [
        r"""echo '«Orla O'\''Keeffe»'""",
        """echo '«Orla O'"'"'Keeffe»'""",
        "EXEC('SELECT ''«Orla O''''Keeffe»''')",
        r"«Orla O\\\'Keeffe»",
        "«Orla O?Keeffe»",
        "«Orla O\ufffdKeeffe»",
    ],
    "Ida Roe": [
        r"grep '\b«Ida\s+Roe»\b'",
        "rg «ida.*roe»",
        "LIKE '%«Ida%Roe»%'",
        r"«ida\_roe»",
        "PID|1||«Roe^Ida»",
        "[«Ida] [Roe»]",
        "==«Ida== ==Roe»==",
        "florida.*roes, aida.*roentgen",
    ],
    "Renée Lefèvre": [
        "«Ren?e Lef?vre»",
        "«Ren\ufffde Lef\ufffdvre»",
        "«LEF??VRE, REN??E»",
        "Ren?e Lef?bure",
        "«Renée Le-\nfèvre»",
        "«Re-\n   née Lefèvre»",
        "<em>«Ren</em>ée <em>Lef</em>èvre»",
        "a well-\nknown rule",
        # mail
        "From: «=?utf-8?q?Ren=C3=A9e_Lef=C3=A8vre?=» <r@example.org>",
        "To: «=?ISO-8859-1?Q?Ren=E9e?= Lefevre»",
        "Cc: «=?utf-8?q?Dr_Ren=C3?=\r\n =?utf-8?q?=A9e_Lef=C3=A8vre?=»",
        "«=?no-such-charset?q?Renee_Lefevre?=»",
        "=?utf-8?q?Ren=C3=A9_Lef=C3=A9bure?= =?utf-8?b?x?=",
        "ask «Ren=C3=A9e Lef=C3=\n=A8vre» today",
        "ask «Renee Le=\r\nfevre» today",
        r"ask «Renee Le=\r\nfevre» today",
        "LEVEL=DEBUG\nNAME=\n«Renée Lefèvre»",
    ],
    # numbers
    "+55 11 97654-3210": [
        "«551176543210»@s.whatsapp.net",
        "wa.me/«5511976543210»",
        "«(11) 7654-3210»",
        "552176543210@s.whatsapp.net",
    ],
    "+55 11 7654-3210": ["«+55 11 97654-3210»"],
    "+55 11 3654-3210": ["+55 11 93654-3210"],
    "+52 1 33 1234 5678": ["«+523312345678»", "«5213312345678»@c.us", "+1 331 234 5678"],
    "+54 11 4321-8765": ["«+54 9 11 4321-8765»", "«011 15 4321-8765»", "+54 8 11 4321-8766"],
    "+45 20 12 34 56": ["«20.12.34.56»", "20.123.45.6"],
    "+36 30 123 4567": ["«06301234567»"],
    "0171 2345678": ["«491712345678»:3@s.whatsapp.net", "wa.me/«491712345678»", "491712345678"],
    "+1 201 911 2314": [
        "api-20191123-14",
        "on 2019-11-23 14:00",
        "host 201.91.123.14",
        "EUR 20191123.14",
        "order ‹2019112314›",
        "card 4000-‹2019-1123-14›",
        "call_«2019112314».wav",
        "tel-«201-911-2314»",
    ],
}
ROWS = [(subject, row) for subject, rows in CASES.items() for row in rows]
PACKED = {
    "Katherine Brennan": ["Katherine Brennan", "BRENNAN, KATHERINE", "katherine.brennan"],
    "Zoë Müller": ["Zoë Müller", "Zoe Mueller", r"Zo\u00eb M\u00fcller"],
    "Li Wu": ["Li Wu", "Wu, Li"],
    "Иван Петров": ["Иван Петров"],
    "王小明": ["王小明"],
    "ann@x.com": ["ann@x.com"],
    "+1 415 555 0134": ["(415) 555-0134", "+14155550134"],
    "cust-4821": ["CUST-4821"],
}


@pytest.mark.parametrize(("subject", "row"), ROWS)
def test_who_matches(subject, row):
    text = unmarked(row)
    assert marked(text, check_triggers(subject, text)) == row


@pytest.mark.parametrize("subject", PACKED)
def test_base64_goes_whole_at_any_alignment_and_line_break(subject):
    for written in PACKED[subject]:
        for indent in range(46, 57, 2):
            data = f"{'.' * indent} {written} is away???>>> until May.".encode()
            wrapped = base64.encodebytes(data).decode().strip()
            url_safe = base64.urlsafe_b64encode(data).decode().rstrip("=")
            for run in (wrapped, json.dumps(wrapped)[1:-1], url_safe, url_safe[indent % 3 :]):
                text = f'body: "{run}"\nnext: 1'
                assert marked(text, check_triggers(subject, text)) == f'body: "«{run}»"\nnext: 1'


@pytest.mark.parametrize(
    ("name", "charset"),
    [("Zoë Müller", "utf-8"), ("Иван Петров", "koi8-r"), ("山田 太郎", "iso-2022-jp")],
)
def test_a_header_that_is_split_over_several_words(name, charset):
    header = Header(f"Re: {name} ({name})", charset, maxlinelen=34).encode()
    text = f"Subject: {header}\nTo: all"
    assert marked(text, check_triggers(name, text)) == f"Subject: «{header}»\nTo: all"


def test_a_mail_in_base64_has_encodings_of_its_own():
    body = quopri.encodestring(f"{'word ' * 14}Zoë Müller is away.".encode())
    raw = base64.urlsafe_b64encode(body).decode()
    assert marked(raw, Matcher([person("Zoë Müller")]).find(raw)) == f"«{raw}»"


def test_two_fields_in_a_token_are_possible():
    claims = base64.urlsafe_b64encode(b'{"given":"Katherine","family":"Brennan"}').decode()
    text = f"Bearer e30.{claims}.c2ln"
    assert marked(text, check_triggers("Katherine Brennan", text)) == f"Bearer e30.‹{claims}›.c2ln"


def test_base64_that_holds_no_text_or_somebody_else_stays():
    noise = random.Random(1).randbytes(600)
    for data in (noise + b" Katherine Brennan " + noise, b"Ask Katja Brennanson about it."):
        text = "\n".join(textwrap.wrap(base64.b64encode(data).decode(), 76))
        assert check_triggers("Katherine Brennan", text) == []
        for engine in ENGINES:
            assert not triggers_on(engine, [person("Katherine Brennan")]).fires(text.encode())


@pytest.mark.parametrize("name", ["Katherine Brennan", "Zoë Müller", "Ann Lee", "Mark Price"])
def test_a_person_with_followed_identifiers_stays_on_the_skim(name):
    need_skim()
    address = name.lower().replace(" ", ".") + "@example.com"
    known = person(name, address, "+353 87 555 0142", "CUST-48213", "U024BE7LH")
    triggers = triggers_on("native", [known])
    for term_search in (triggers._people.term_search, triggers._people.lone_names):
        assert isinstance(term_search._search, search.NativeSearch)
