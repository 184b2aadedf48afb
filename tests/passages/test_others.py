import re

import pytest

from memcat.passages.capitalised_names import name_shaped
from memcat.passages.model import Cast, Text
from memcat.passages.others import other_people, others_in, people_named
from memcat.subject import Identifier, Matcher


def marked(text, spans):
    for start, end in reversed(spans):
        text = f"{text[:start]}«{text[start:end]}»{text[end:]}"
    return text


def unmarked(text):
    return re.sub("[«»]", "", text)


def text_of(string, *people, style="note", others=()):
    sought = [[Identifier.parse(each) for each in person.split(";")] for person in people]
    matcher = Matcher(sought)
    return Text(string, style, matcher.find(string), Cast(sought, matcher, frozenset(others)))


@pytest.mark.parametrize(
    "case",
    [
        "«Wojciech Szczepanski» signs off releases.",
        "Send the draft to «Oluwadamilare Ogunleye» first.",
        "«Deepika» runs the night shift, and «Thabo» covers for her.",
        "The lease is with «Khalid al-Mansouri».",
        "«Zhang Xiaoming» and «Jiahao Liu» fixed it.",
        "Invite «Nguyen Thi Huong».",
        "Ask «Dr. Vexley» or «bob@example.com», then tell «@kim».",
        "Termin mit «Frau Oberhuber» am Montag.",
        "Rendez-vous avec «Mme Quillard» et «Jean-Luc».",
        "La factura es de «Sra. Urrutia».",
        "Spotkanie z «Piotrem» jutro.",
        "Встреча с «Иваном Петровым» завтра.",
        "«Mark» approved it.",
        "«Ritesh Sharma», then «Aigerim Sadykova», later «Sun-hee Park». «Bo» is out.",
        "«Jolanda» enjoys sailing.",
        "«Maria Aldersgate» rang. «Aldersgate» paints.",
        "«Rose» runs ops. «Bob» wrote the importer. Ask «Bill».",
        "We left the keys with «Grace» yesterday.",
        "«Will Thackeray» is away.",
        "Ask «Ludwig van Rossem» on Monday.",
        "Thanks to «T. Okonedo» for the fix.",
        "«Siobhan O'Malley»'s laptop is back.",
        "Her husband «Zorvan» drives.",
        "«Quenby Aldersgate» said no.",
        "«Quenby Aldersgate» <«qa@example.org»>",
        "[09:14] «Quenby Aldersgate»: deploy is done",
        "«Zorvan»: I can take that one.",
        "Attendees: «Zorvan», «Quenby Aldersgate», «Ilsabet»",
        "«Maria Lopez», «Quenby Aldersgate» and «Tom Hardwick» came.",
        'author = "«Okonedo, Maria»"',
        r"done\n«Tom\u00e1s Reyna» is next",
        "«Tanaka-san» is visiting.",
        "昨日、«佐々木さん»に連絡した。",
        "出席者: «田中一郎»、«鈴木花子»",
        "请把合同发给«王先生»。",
        "«김민수님»이 승인했습니다.",
        "اجتمعنا مع «الدكتور سمير» أمس",
    ],
)
def test_somebody_is_named_on_evidence(case):
    assert marked(unmarked(case), other_people(unmarked(case))) == case


@pytest.mark.parametrize(
    "text",
    [
        "She has Cystic Fibrosis and Type 2 Diabetes.",
        "He was told that he has Parkinson's disease.",
        "Diagnosed with Lou Gehrig's disease.",
        "She left Morgan Stanley for Deutsche Bank.",
        "He works at Oliver Wyman.",
        "Treated at St Mary's Hospital, near Victoria Station.",
        "She lives at 9 Albert Road in San Diego.",
        "The flat is at 12 Victoria Park.",
        "He was born in Sofia and moved to Charlotte.",
        "She studied at George Washington University.",
        "Er hat seit Januar Rückenschmerzen und nimmt Tabletten gegen Bluthochdruck.",
        "Die Kundin wohnt in der Karl-Marx-Allee und zahlt keine Miete.",
        "Er fehlt, weil seine Frau Krebs hat.",
        "Elle habite rue Victor Hugo.",
        "Mark the invoice as paid. Will it work? Grant access in May.",
        "Due on 3 Jan, or in April or June.",
        "Claude runs Jenkins, Cassandra and Django on Ruby 3.3.",
        "Will Zorvex scale? Page Redesign, Major Overhaul and ESMA XSD are next.",
        "Mark tickets as done, under Art 5. Beste Grüße",
        "He is Christian, drives a Mercedes Vito and emigrated to Adelaide.",
        "Stale locks pile up.",
        "We use MS Teams and Visual Studio Code.",
        "Date Of Birth: unknown\nBlood Type: rare\nNext Steps: I will call",
        "Write to billing@example.com or noreply@example.com, and tell @here.",
        "Use @property and icon@2x.png.",
        "お客様に仕様を説明した。皆さんに共有する。",
        "고객님이 환불을 요청했습니다.",
        "他患有糖尿病，住在上海。",
    ],
)
def test_capital_letters_are_no_evidence(text):
    assert marked(text, other_people(text)) == text


@pytest.mark.parametrize(
    "case",
    [
        "«Quenby Aldersgate» has the keys.",
        "«Aldersgate» has the keys, not «Quenby».",
        "«Brook Page» has the keys. Page two is blank.",
        "契約は«鬼塚蘭丸»が担当する。",
    ],
)
def test_a_person_elsewhere_is_one_here(case):
    text = unmarked(case)
    known = frozenset({"quenby aldersgate", "brook page", "鬼塚蘭丸"})
    assert marked(text, other_people(text, known)) == case
    assert other_people(text) != other_people(text, known)


def test_only_full_names_are_collected():
    text = "Dr. Zoë Müller met Mr Vexley, Maria and bo@example.org at Goldman Sachs. 鬼塚蘭丸さん"
    text += " Seit Mai hat Maria Asthma."
    assert list(people_named(text)) == ["zoe müller", "鬼塚蘭丸"]


def test_what_merely_looks_like_a_name_needs_no_evidence():
    text = "Lunch for Quenby Aldersgate and Maria on Monday."
    assert (
        marked(text, [*name_shaped(text)]) == "Lunch for «Quenby Aldersgate» and Maria on Monday."
    )


@pytest.mark.parametrize(
    "case",
    [
        "Dr. Nora Whitlock met «Maria Lopez».",
        "Nora Whitlock <nw77@example.org> wrote to «ml@example.org».",
        "Nora Whitlock's private email is nw77@example.org.",
        "Nora Whitlock is away. Reach her at nw77@example.org.",
        "Nora Whitlock (@nw77) is away.",
        "Nora Whitlock, Brightwell Fabrication, Leeds",
        "Nora Whitlock and «Quenby Aldersgate» both came.",
        "Mrs Whitlock, or Nora, is not «Nora Abara» or «Peter Whitlock».",
        "Seit Mai hat Nora Whitlock Asthma.",
    ],
)
def test_the_person_is_not_somebody_else(case):
    text = text_of(unmarked(case), "Nora Whitlock")
    assert marked(text.string, others_in(text, 0, len(text.string))) == case


def test_somebody_named_in_full_nearby_is_known_in_a_stretch():
    text = text_of("Attendees: Quenby Aldersgate\n\nQuenby paints.", "Nora Whitlock")
    assert others_in(text, 30, 44) == [(30, 36)]


def test_in_a_batch_each_is_somebody_else_to_the_other():
    text = text_of("Nora Whitlock owes Zorvan Quill money.", "Nora Whitlock", "Zorvan Quill")
    assert others_in(text, 0, 38) == []
    assert others_in(text, 0, 38, person=0) == [(19, 31)]
    assert others_in(text, 0, 18, person=1) == [(0, 13)]
