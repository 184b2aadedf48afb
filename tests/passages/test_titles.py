import pytest

from memcat.passages.titles import called_by_one_name, subject_of
from memcat.subject import Identifier, Matcher

MATCHER = Matcher([[Identifier.parse("Margaret Whitlock")]])


@pytest.mark.parametrize(
    ("title", "how"),
    [
        ("Margaret Whitlock", "is"),
        ("customer_margaret_whitlock", "is"),
        ("Margaret Whitlock (Maggie)", "is"),
        ("Notizen zu Frau Margaret Whitlock", "is"),
        ("Margaret Whitlock: Cystic Fibrosis", "names"),
        ("Margaret Whitlock at Morgan Stanley", "names"),
        ("Dr. Margaret Whitlock's refund", "names"),
        ("refund-for-margaret-whitlock", "names"),
        ("Margaret Whitlock and Deepika", None),
        ("Margaret Whitlock and Quenby Aldersgate", None),
        ("margaret_whitlock_and_deepika", None),
        ("Retry rules (suggested by Margaret Whitlock)", None),
        ("Deploy checklist, thanks to Margaret Whitlock", None),
        ("style_guide_per_margaret_whitlock", None),
        ("Margaret Abara", None),
    ],
)
def test_whom_a_title_is_about(title, how):
    subject = subject_of(title, MATCHER.find(title))
    assert (subject and subject[1]) == how


@pytest.mark.parametrize(
    ("title", "person"),
    [("contact_margaret", 0), ("Whitlock", 0), ("margaret_refund", None), ("contact_peter", None)],
)
def test_a_note_called_by_one_name(title, person):
    assert called_by_one_name(title, "Margaret Whitlock rang.", MATCHER) == person
