"""Each row is a text, with «» around what must be certain and ‹› around what is only possible."""

import base64
import random
import re

import pytest

from memcat.subject import Matcher
from memcat.subject.prefilter.triggers import Triggers
from tests.subject.spellings import person

CASES = {
    "Zoë Müller": [
        # case and accents
        "«Zoë Müller»",
        "«ZOË MÜLLER» and «zoë müller» and «zOË mÜlLeR»",
        "«Zoe\u0308 Mu\u0308ller»",
        "«Zoe Muller», «Zoe Mueller», «ZOE MUELLER», «Zoé Mùller», «Zöe Müllér»",
        # order and joints
        "«Müller, Zoë»; «MUELLER,ZOE»; «Müller Zoë»; «muller_zoe»",
        "«zoe.mueller» «zoe_muller» «zoe-müller» «zoe+muller» «ZoeMueller» «zoemueller»",
        "get«ZoeMuller»Invoices, «zoeMüller»2, 2024«ZoeMuller»",
        "«Zoë\xa0Müller», «Zoë\u202fMüller», «Zoë\tMüller», «Zoë    Müller», «Zoë–Müller»",
        "«Zoë Müller»'s, «Zoë Müller»’s, Dr. «Zoë Müller», @«zoe.mueller»",
        "«Zoë,Müller»,Berlin",
        '"«Zoë","Müller»"',
        '"«Zoë", "Müller»"',
        "| «Zoë | Müller» |",
        "«Zoë\\ Müller».pdf",
        # wrapped
        "ask «Zoë\nMüller» today",
        "ask «Zoë\r\n    Müller» today",
        "> ask «Zoë\n> Müller» today",
        "# ask «Zoë\n# Müller» today",
        "     7\task «Zoë\n     8\tMüller» today",
        "notes.md:7:ask «Zoë\nnotes.md:8:Müller» today",
        r"ask «Zoë\nMüller», ask «Zoë\\r\\n  Müller»",
        # emphasis and colour
        "**«Zoë** Müller», _«Zoë_ _Müller»_, `«Zoë` `Müller»`, **«Z**oë Müller»",
        "<b>«Zoë</b> <b>Müller»</b>",
        '<span class="first">«Zoë</span> <span class="last">Müller»</span>',
        "<td>«Zoë</td><td>Müller»</td>",
        "\x1b[1;31m«Zoë\x1b[0m Mül\x1b[Kler»",
        "«Zoë Mül\xadler», «Zoë\u200b Müller», \u202a«Zoë\u202c Müller»",
        # escapes
        r"«Zo\u00eb M\u00fcller», «Zo\\u00EB M\\u00FCller», «Zo\\\\\\\\u00eb M\\\\\\\\u00fcller»",
        r"line\n«Zoë Müller»\tnext, line\\n«Zoe Muller»",
        "?q=«Zo%C3%AB%20M%C3%BCller»&r=«Zo%c3%ab+M%c3%bcller»&s=%22«Zo%25C3%25AB%2520M%25C3%25BCller»",
        "«Zo%EB%20M%FCller»",
        "«Zo&euml; M&uuml;ller», «Zo&#235;&nbsp;M&#xFC;ller», «Zo&amp;euml; M&amp;uuml;ller»",
        r"«Zo\303\253 M\303\274ller», b'«Zo\xc3\xab M\xc3\xbcller»', «Zo\xeb M\xfcller»",
        "«ZoÃ« MÃ¼ller»".replace("Ã«", "Ã\0"),
        "«Zo\udceb M\udcfcller»",
        # file names
        "contact_«zoe_mueller».md, -home-dev-«Zo--M-ller», 2026-«zo__m_ller».md, «zo-m-ller»",
        # cut by an agent
        "Invoices go to «Zoë Mül»…",
        "Invoices go to «Zoë Mülle»... [truncated]",
        "…«oë Müller» is on leave",
        "The person who gets every invoice of this quarter is «Zoë Mül»",
        # possible
        "‹Z. Müller›, ‹Müller, Z.›, ‹Zoë M.›, ‹zmueller›",
        "‹Zoë Müller-Schmidt›",
        "‹Anna-Zoë Müller›",
        "‹Zoë Anna Müller›, ‹Zoë A. Müller›",
        "‹Zoë› called. Frau ‹Müller› did not.",
        # somebody or something else
        "Zoey Mullerson, Chloë Miller, zoetrope, Müllerstraße",
    ],
    "Ann Lee": [
        "«Ann Lee», «Lee, Ann», «ann.lee», «AnnLee»",
        r'{"text": "one\n«Ann Lee»"}',
        "Joann Leeds, Anna Leer, planned leeway, annleeds",
        "Joann ‹Lee›",
        "‹Ann› Leeds",
        "‹Mary Ann Lee›",
        "sha256:9f8a0annlee77Bq/Zx+Kd93LmPq0WsXcVbNt5RyUiOp1AsDfGh2JkLz",
    ],
    "Li Wu": [
        "«Li Wu», «LI WU», «li wu», «Wu, Li», «li.wu», «LiWu», «Lǐ Wǔ»",
        "‹L. Wu›",
        "Eli Wulf, cli wurst, liwurst",
        "请联系«Li Wu»处理",
        "EqQBCkYIBRgCKkDxLiWuR3nT0pZaXyQ9mVbK7cHsJdFgU2eNoLtYwA==",
    ],
    "Mark Price": [
        "«Mark Price», «MARK PRICE», «Price, Mark»",
        "‹markPrice›, ‹mark_price›, ‹mark price›, ‹MARK_PRICE›, ‹MarkPrice›",
        "benchmark prices, the mark, a price",
    ],
    "Jean-Luc O'Brien": [
        "«Jean-Luc O'Brien», «Jean Luc O’Brien», «jeanluc.obrien», «O'Brien, Jean-Luc»",
        r"«Jean-Luc O\'Brien», «Jean-Luc O&#39;Brien», «Jean-Luc O''Brien»",
        r"«Jean-Luc O\u0027Brien»",
    ],
    "Dr. Mary Jane Watson": [
        "«Mary Jane Watson», «Mary J. Watson», «Mary Watson», «Watson, Mary Jane»",
    ],
    "José García López": [
        "«José García López», «García López, José», «jose.garcia.lopez»",
        "‹José García› wrote",
    ],
    "Ludwig van Beek": ["«Ludwig van Beek», «van Beek, Ludwig», «LudwigVanBeek»"],
    "Jürgen Groß": ["«Jürgen Groß», «JÜRGEN GROSS», «Juergen Gross», «JÜRGEN GROẞ»"],
    "Juergen Gross": ["«Jürgen Groß», «Jurgen Gross»"],
    "Søren Ærø": ["«Søren Ærø», «Soren Aero», «Soeren Aeroe»"],
    "Łukasz Żółć": ["«Lukasz Zolc», «ŁUKASZ ŻÓŁĆ»"],
    "İpek Yılmaz": ["«Ipek Yilmaz», «İPEK YILMAZ», «i\u0307pek yılmaz»"],
    "Đặng Thị Hương": ["«Dang Thi Huong», «ĐẶNG THỊ HƯƠNG»"],
    "Tomáš Kůň": ["«Tomáš\xa0Kůň», «Tomas Kun»"],
    "Renée Dvořák": ["2026-«ren_e_dvo__k»_notes.md, -w-«Ren-e-Dvo--k»", "name: «ren-e-dvo-k»"],
    "Joe Smith": ["Jo ‹Smith›, jo-smith"],
    "Zoe Muller": ["«zo-m-ller», «zo__m_ller», «Zoë Müller»"],
    "Иван Петров": [
        "«Иван Петров», «ИВАН ПЕТРОВ», «Петров, Иван», «иван_петров»",
        r"«\u0418\u0432\u0430\u043d \u041f\u0435\u0442\u0440\u043e\u0432»",
        "‹Ивану Петрову›",
        "Иванка Петровская",
    ],
    "Νίκος Παππάς": ["«ΝΙΚΟΣ ΠΑΠΠΑΣ», «νικος παππας»"],
    "王小明": ["请联系«王小明»处理, «王 小明», «王\u3000小明»さん", "王小红"],
    "山田 太郎": ["担当は«山田太郎»です、«太郎 山田»"],
    "김민준": ["«김민준»님, «\u1100\u1175\u11b7\u1106\u1175\u11ab\u110c\u116e\u11ab»"],
    "أحمد علي": ["«أَحْمَد عَلِي»", "«احمد علي»"],
    "ann@x.com": [
        "«ann@x.com», <«ANN@X.COM»>, mailto:«ann@x.com»?subject=hi, write to «ann@x.com».",
        r"«ann%40x.com», «ann&#64;x.com», «ann\u0040x.com», \n«ann@x.com», «ann\@x\.com»",
        "«ann [at] x [dot] com», «ann+news@x.com», «ann_x_com», notes/«ann@x.com».md",
        "?q=mail+«ann%40x.com»",
        "joann@x.com, ann@x.com.au, ann@x.company, mary.ann@x.com, ann@xx.com, ann2@x.com",
    ],
    "zoe.mueller@example.com": [
        "write to «zoe.mueller@exa»…",
        "write to «zoe.mueller@example.c»... [truncated]",
        "…«ueller@example.com» is hers",
        "user:«zoe.mueller@example.com»:profile, user_«zoe.mueller@example.com»",
        "«zoe.mueller@\nexample.com»",
        "(«zoe.mueller @example.com»)",
        "**«zoe.mueller**@example.com»",
        "zoe.mueller@example.org, zoe-mueller@example.com, hans.mueller@example.com",
    ],
    "zoë.müller@example.com": ["«zoe.muller@example.com», «zoe.mueller@example.com»"],
    "+1 415 555 0134": [
        "«+14155550134», «(415) 555-0134», «415.555.0134», «1-415-555-0134», «4155550134»",
        "tel:«+1-415-555-0134», «%2B1%20415%20555%200134», «+1 (415) 555‑0134» x12",
        "«415\xa0555\xa00134», «001 415 555 0134», «415 - 555 - 0134»",
        "call «+1 415 555 01»…",
        "24155550134, 41555501345, 0.4155550134, +44 415 555 0134, 415 555 0135",
        "9f3a4155550134bc77d1e0a9f3a4c2b8e5d6f701",
    ],
    "+49 30 901820": ["«030 901820», «+49 (0)30 90 18 20», «0049-30-901820», «030/901820»"],
    "030 901820": ["«+49 30 901820», «(030) 90 18 20»"],
    "org::7/ann=42": ["«org::7/ann=42», «org%3A%3A7%2Fann%3D42»", "org::7/ann=421"],
    "cust-4821": [
        "«cust-4821», «CUST_4821», «cust4821», /users/«cust-4821»/orders",
        "cust-48210, xcust-4821, cust-4822, 4821",
    ],
}
ROWS = [(subject, row) for subject, rows in CASES.items() for row in rows]


def unmarked(row):
    # A NUL stands for a « that is part of the text.
    return re.sub("[«»‹›]", "", row).replace("\0", "«")


def marked(text, matches):
    pieces, position = [], 0
    for match in matches:
        left, right = "«»" if match.certainty == "certain" else "‹›"
        inside = text[match.start : match.end].replace("«", "\0")
        pieces += [text[position : match.start], left, inside, right]
        position = match.end
    return "".join(pieces) + text[position:]


@pytest.mark.parametrize(("subject", "row"), ROWS)
def test_who_matches(subject, row):
    text = unmarked(row)
    assert marked(text, Matcher([person(subject)]).find(text)) == row


@pytest.mark.parametrize("plain", [False, True], ids=["hyperscan", "plain"])
@pytest.mark.parametrize("subject", CASES)
def test_triggers_fire_on_each_match_by_itself(subject, plain):
    matcher, triggers = Matcher([person(subject)]), Triggers([person(subject)], plain=plain)
    for text in map(unmarked, CASES[subject]):
        matches = matcher.find(text)
        for match in matches:
            # The others are blanked out, or one that fires would hide those that do not.
            alone = list(text)
            for other in matches:
                if other is not match:
                    alone[other.start : other.end] = " " * (other.end - other.start)
            before, inside, data = (
                "".join(part).encode("utf-8", "surrogateescape")
                for part in (alone[: match.start], alone[match.start : match.end], alone)
            )
            assert match.rule == "lone-name" or triggers.fires(data), inside
            offsets = [offset - len(before) for offset in triggers.offsets(data)]
            assert any(0 <= offset < len(inside) for offset in offsets), inside


def test_the_name_in_an_address_depends_on_the_addresses_given():
    text = "zoe.mueller@example.com, zoe.mueller@other.org"
    with_address = Matcher([person("Zoë Müller", "zoe.mueller@example.com")]).find(text)
    assert marked(text, with_address) == "«zoe.mueller@example.com», ‹zoe.mueller@other.org›"
    by_name = Matcher([person("Zoë Müller")]).find(text)
    assert marked(text, by_name) == "«zoe.mueller@example.com», «zoe.mueller@other.org»"


def test_a_picture_never_matches():
    picture = base64.b64encode(random.Random(1).randbytes(3 << 20))
    people = [person(name) for name in ("Li Wu", "Al Ng", "Bo Yu", "Ann Lee", "Ed Ho")]
    assert re.search(b"(?i)liwu", picture)
    assert not Triggers(people).fires(picture)
    assert Matcher(people).find(picture[: 1 << 19].decode()) == []


def test_each_of_many_people_gets_their_own_matches():
    given = ("Amara", "Bjørn", "Chloé", "Dev", "Elena", "Farid", "Gus", "Hana", "Ian", "Jorge")
    surnames = ("Kim", "Lind", "Moreau", "Ng", "Osei", "Patel", "Quinn", "Rossi", "Shah", "Tan")
    names = [f"{first} {last}" for first in given for last in surnames]
    people = [person(name, f"+1 415 555 {n:04}") for n, name in enumerate(names)]
    matcher, triggers = Matcher(people), Triggers(people)
    for number, name in enumerate(names):
        for text in (f"ask {name.upper()} today", f"call (415) 555-{number:04} today"):
            certain = [match for match in matcher.find(text) if match.certainty == "certain"]
            assert [match.person for match in certain] == [number]
            assert triggers.fires(text.encode())
    assert not triggers.fires(b"Amara Smith, Peter Rossi and (415) 556-0001")


def test_the_middle_of_a_picture_is_passed_over_and_what_follows_keeps_its_place():
    picture = base64.b64encode(random.Random(1).randbytes(30_000)).decode()
    text = f"{picture[:20_000]}/Ann+Lee/{picture[20_000:]} from Ann Lee"

    found = Matcher([person("Ann Lee")]).find(text)

    assert [(match.start, match.end) for match in found] == [(len(text) - 7, len(text))]
