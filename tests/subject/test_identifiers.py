import pytest

from memcat.model import UsageError
from memcat.passages.others import other_people
from memcat.subject import Identifier
from memcat.subject.prefilter.triggers import Triggers
from memcat.subject.suggestions import identifiers_in
from tests.subject.spellings import person


@pytest.mark.parametrize(
    ("typed", "kind", "text"),
    [
        ("\ufeff  Zoe\u0308   Müller ", "name", "Zoë Müller"),
        ("Müller, Zoë", "name", "Müller, Zoë"),
        ("王小明", "name", "王小明"),
        ("<Zoe@Example.com>", "email", "Zoe@Example.com"),
        ("mailto:ann@x.com", "email", "ann@x.com"),
        ("tel:+1 (415) 555-0134", "phone", "+1 (415) 555-0134"),
        ("\u202a+49 30 901820\u202c", "phone", "+49 30 901820"),
        ("4821", "id", "4821"),
        ("cust-4821", "id", "cust-4821"),
        ("@zmueller", "id", "@zmueller"),
    ],
)
def test_what_a_subject_is(typed, kind, text):
    assert Identifier.parse(typed) == Identifier(text, kind)


@pytest.mark.parametrize(
    "typed", ["", " \t", "*", "Zo?", "Zoë%", ".*", "@x.com", "*@x.com", "---", "Ann <ann@x.com>"]
)
def test_what_names_no_one_person_is_refused(typed):
    with pytest.raises(UsageError):
        Identifier.parse(typed)


def test_what_is_too_short_to_purge():
    assert all(each.too_short for each in person("Al", "Zoë", "J K", "4821", "李"))
    assert not any(each.too_short for each in person("Li Wu", "Okafor", "a@x.io", "王伟"))


def test_a_whole_value():
    name, address, phone = person("Zoë Müller", "ann@x.com", "+1 415 555 0134")
    assert all(map(name.same_as, ["zoe_mueller", "Müller, Zoë", "Dr. Zoe Muller"]))
    assert not any(map(name.same_as, ["Zoë", "Zoë Müller-Schmidt", "ask Zoë Müller"]))
    assert address.same_as("<ANN%40x.com>") and not address.same_as("joann@x.com")
    assert phone.same_as("(415) 555-0134") and not phone.same_as("415 555 0135")


def test_words_for_a_full_text_index():
    words = Triggers([person("Zoë Müller", "+1 415 555 0134")]).words
    assert {("zoë", "müller"), ("zoe", "muller"), ("zoe", "mueller"), ("4155550134",)} <= set(words)


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("Tomás Okafor signs off releases.", ["Tomás Okafor"]),
        (
            "Ask Dr. Chen or bob@example.com, then tell @kim.",
            ["Dr. Chen", "bob@example.com", "@kim"],
        ),
        ("Mark approved it.", ["Mark"]),
        ("Mark the invoice as paid. Acme Corp uses TypeScript on Monday.", []),
    ],
)
def test_who_else_a_sentence_names(text, people):
    assert [text[start:end] for start, end in other_people(text)] == people


def test_identifiers_to_suggest():
    text = r"cust-4821\nz@x.org, +49 30 901820; git@host.com, logo@2x.png, 01/02/2026, user_id"
    found = [identifier.text for _, _, identifier in identifiers_in(text)]
    assert found == ["cust-4821", "z@x.org", "+49 30 901820"]
