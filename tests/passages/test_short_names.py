"""In each case a short name is «certain», ‹possible›, or bare if it is not the person."""

import re

import pytest

from memcat.passages.short_names import settled
from tests.passages.test_others import text_of

MARKS = {"certain": "«»", "possible": "‹›"}


def judged(case, *people, style="note"):
    string = re.sub("[«»‹›]", "", case)
    for match in reversed(settled(text_of(string, *people, style=style))):
        if match.rule in ("lone-name", "initials"):
            opening, closing = MARKS[match.certainty]
            name = string[match.start : match.end]
            string = f"{string[: match.start]}{opening}{name}{closing}{string[match.end :]}"
    return string


@pytest.mark.parametrize(
    "case",
    [
        "Margaret Whitlock rang. «Margaret» is moving, and Mrs «Whitlock»'s post must follow.",
        "«Margaret» rang twice. It was Margaret Whitlock.",
        "Margaret Whitlock rang. «M. Whitlock» signed, and «MW» paid.",
        "Margaret Whitlock rang.\n\nThanks,\n«Maggie»",
        "Margaret Whitlock, known as «Peggy», rang.",
        "Margaret Whitlock rang. «Maggie Whitlock» is on the lease.",
        "Margaret Whitlock rang. i told «margaret» no",
        "Margaret Whitlock rang. Ask «Whitlock» on Monday. «Margaret W.» agrees.",
        "Margaret Whitlock rief an. Frau «Whitlock» ist krank.",
        "From: m.whitlock@example.org\n\n«Margaret» is moving.",
        "first_name: ‹Margaret›\nlast_name: ‹Whitlock›\n\n«Margaret» is moving.",
        r"Margaret Whitlock rang.\n«Margaret» is moving.\n",
        "# Margaret Whitlock\n## Health\n«Margaret» is ill.\n# Rota\nMargaret Abara is on.\n",
        "Margaret Whitlock and Margaret Abara came. Mrs «Whitlock» left early.",
        "Margaret Whitlock and Peter Whitlock came. «Margaret» left early.",
    ],
)
def test_certain_where_the_person_is_named_in_full(case):
    assert judged(case, "Margaret Whitlock;m.whitlock@example.org") == case


@pytest.mark.parametrize(
    "case",
    [
        "‹Margaret› is moving, says Mrs ‹Whitlock›.",
        "Call +44 7700 900456. ‹Margaret› is moving.",
        "Margaret Whitlock and Margaret Abara came. ‹Margaret› left, and so did ‹Maggie›.",
        "# A\nMargaret Whitlock rang.\n# B\nMargaret Abara is on. ‹Margaret› starts.\n",
        "# A\nMargaret Whitlock rang.\n# B\nMargaret Abara is on.\n# C\n‹Margaret› starts.\n",
        "Margaret Whitlock and Peter Whitlock came. ‹Whitlock› left.",
        "Margaret Whitlock and Martin Whitlock came. ‹M. Whitlock› signed.",
        "Margaret Whitlock and Maria Wood came. Then ‹MW› paid.",
        "Margaret Whitlock came with her husband Dr ‹Whitlock›.",
        "Margaret Whitlock rang. Mr ‹Whitlock› has retired.",
        "Margaret Whitlock rang. The ‹Whitlocks› are away, as is the ‹Whitlock› family.",
        "Margaret Whitlock had lunch with ‹Daisy›.",
        "Margaret Whitlock rang. Her daughter ‹Maggie› is ill.",
        "# A\nMargaret Whitlock rang.\n# B\n‹Maggie› runs the shop.\n",
        "Margaret Whitlock uses /home/‹margaret›/src, ‹whitlock›_db and `‹Margaret›`.",
        "Margaret Whitlock filed ‹WHITLOCK›-12 from ‹margaret›-laptop.",
        "Margaret Whitlock rang.\n7,‹Margaret›,Abara,paid\n‹Margaret› is moving.",
        'Margaret Whitlock rang. It is in "‹Whitlock›, Peter".',
        "Margaret Whitlock rang.\n\n## ‹Margaret› Chemo Schedule",
        "Margaret Whitlock rang. We gave ‹Margaret› Sertraline.",
        "Margaret Whitlock rief an. Seit Mai hat ‹Margaret› Asthma.",
    ],
)
def test_possible_where_it_may_be_somebody_or_something_else(case):
    assert judged(case, "Margaret Whitlock;+44 7700 900456") == case


@pytest.mark.parametrize(
    "case",
    [
        "Margaret Abara, Margaret van Rossem, Margaret O'Dea and Margaret K. are on.",
        "Peter Whitlock, P. Whitlock and then Zorvan Whitlock came.",
        "Mary Margaret and Anne-Margaret came.",
        r"Tom\u00e1s Whitlock came.",
        '{"first_name": "Margaret", "last_name": "Abara"}',
        "<givenName>Peter</givenName><sn>Whitlock</sn>",
        "It is at St Margaret, on Whitlock Road.",
    ],
)
def test_never_the_person_in_another_name(case):
    assert judged(case, "Margaret Whitlock") == case


@pytest.mark.parametrize(
    ("person", "case"),
    [
        ("Mark Baker", "Mark Baker rang. Mark the ticket as done. «Mark» is ill."),
        ("Mark Baker", "Mark Baker rang. We wrote to «Mark». ‹Mark› tickets as done."),
        ("Mark Baker", "Mark Baker rang. «Mark» enjoys sailing. Mr «Baker» pays the Baker."),
        ("William Orr", "William Orr rang. Will it work? Bill them today. «Bill» has left."),
        ("May Okonedo", "May Okonedo rang. It is due in May, on May 5. «May» said yes."),
        ("May Okonedo", "May Okonedo rang. May I close it?"),
        ("Sofia Reyna", "Sofia Reyna rang. Her son lives in ‹Sofia›."),
    ],
)
def test_a_name_that_is_a_word_too(person, case):
    assert judged(case, person) == case


@pytest.mark.parametrize(
    ("person", "case"),
    [
        ("鬼塚 蘭丸", "鬼塚蘭丸と会った。«鬼塚»さんは病気だ。«蘭丸»も来た。"),
        ("鬼塚 蘭丸", "鬼塚蘭丸と‹鬼塚›太郎さんに会った。‹鬼塚›さんは病気だ。"),
        ("鬼塚 蘭丸", "鬼塚蘭丸と田中‹蘭丸›さんに会った。"),
        ("Иван Петров", "Звонил Иван Петров. «Иван» болен."),
        ("Jean-Luc van Dam", "Jean-Luc van Dam a appelé. «Jean-Luc» est malade."),
    ],
)
def test_other_scripts_and_compound_names(person, case):
    assert judged(case, person) == case


def test_in_a_script_only_comments_and_strings_are_prose():
    case = "# for Margaret Whitlock; «Margaret» is ill\nclass ‹Margaret›:\n"
    assert judged(case, "Margaret Whitlock", style="code") == case


def test_two_sought_people_with_one_given_name_settle_nothing():
    string = "Margaret Whitlock and Margaret Abara came. Margaret left."
    matches = settled(text_of(string, "Margaret Whitlock", "Margaret Abara"))
    assert [(match.start, match.certainty) for match in matches] == [
        (0, "certain"),
        (22, "certain"),
        (43, "possible"),
        (43, "possible"),
    ]
