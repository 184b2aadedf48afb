import pytest

from memcat.subject.masking import Mask
from memcat.subject.person import Person

MASK = Mask([Person.parse(["Inès Bäcker", "ines.baecker@example.com"])], ids=["u-77"])


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("/home/me/Inès Bäcker/a.md", "/home/me/[person]/a.md"),
        ("-home-me-In-s-B-cker/memory", "-home-me-[person]/memory"),
        ("users/u-77/facts, users/u-778/facts", "users/[person]/facts, users/u-778/facts"),
        ("Ask pavel@example.org.", "Ask pavel@example.org."),
    ],
)
def test_a_path_loses_the_person_and_no_more(text, masked):
    assert MASK(text) == masked


def test_free_text_also_loses_parts_of_the_name_and_other_addresses():
    assert MASK.free_text("bäcker wrote from ib@home.example") == "[person] wrote from [person]"


def test_an_account_goes_whole_or_not_at_all():
    assert MASK.account("ines.baecker@example.com") == "[person]"
    assert MASK.account("ines.novak@example.com") == "ines.novak@example.com"
