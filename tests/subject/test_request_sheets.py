"""Whom a request sheet or a subject file names."""

import re

import pytest

from memcat.erasure.selectors.person.request_files import read_requests, read_subjects
from memcat.model import UsageError

HER, MAIL = "Inès Bäcker", "ib@example.org"


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "a.csv").write_text(text, encoding="utf-8")
        return tmp_path / "a.csv"

    return write


def named(path, *columns):
    people, _ = read_requests(path, columns)
    return [[each.text for each in person.identifiers] for person in people]


@pytest.mark.parametrize(
    ("text", "identifiers"),
    [
        ("Name,Last name\nInès,Bäcker", [HER]),
        ("Nom;Prénom;Adresse e-mail\nBäcker;Inès;ib@example.org", [HER, MAIL]),
        ("Nombre,Apellido 1,Apellido 2\nInès,Bäcker,Ruiz", [f"{HER} Ruiz"]),
        ("Cognome,Nome\nBäcker,Inès", [HER]),
        ("Achternaam,Tussenvoegsel,Voornaam\nBerg,van den,Inès", ["Inès van den Berg"]),
        ("firstName,middleName,lastName\nInès,Ann,Bäcker", [HER, "Inès Ann Bäcker"]),
        (f"Name,Surname\n{HER},Bäcker", [HER]),
        (f"Name,First name,Last name\n{HER},Inès,Bäcker", [HER]),
        (f"Vorname,E-Mail\nInès,{MAIL}", [MAIL]),
        (f"Customer's name,Work e-mail,Kundennummer\n{HER},{MAIL},88121", [HER, MAIL, "88121"]),
        (f"Name,Handled by,Bearbeiter E-Mail\n{HER},Bo Chen,bo@example.org", [HER]),
        (f"Name,Logged on,Stage,Sent\n{HER},2026-01-02,Open,02.01.2026", [HER]),
        (f"ID,Name\ncust-8812,{HER}", [HER, "cust-8812"]),
        (f"Subject\n{HER}", [HER]),
        (f"Case,Name\n# checked twice\n# 7,{HER}", [HER]),
        (f"Name,Email\n#Bo Chen,bo@example.org\n{HER},", [HER]),
    ],
)
def test_a_row_is_one_person(file, text, identifiers):
    assert named(file(text)) == [identifiers]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"Id,Name\n55012,{HER}", "'Id'.*--column"),
        (f"Name,Lawyer\n{HER},Bo Chen", "'Lawyer'"),
        (f"Name,Spouse email\n{HER},bo@example.org", "'Spouse email'"),
        (f"Name,Client\n{HER},Acme Ltd", "'Client'"),
        (f"Name,\n{HER},+44 20 7946 0000", "'column 2'"),
        ("Name,Soyadı\nInès,Bäcker", "'Soyadı'"),
        (f"Case,Sender,Sent from\n1,{HER},{MAIL}", "'Sender', 'Sent from'"),
        ("First name,Last name\n,Bäcker", "line 2.*part of a name"),
        (f"Case,Name\n# T-7,{HER}", "Line 2.*commented out"),
    ],
)
def test_what_is_ambiguous_is_refused(file, text, said):
    with pytest.raises(UsageError) as refusal:
        read_requests(file(text))
    assert re.search(said, f"{refusal.value.message} {refusal.value.next_step}")


def test_the_caller_settles_a_column(file):
    path = file(f"ID,Sender,Email\n55012,{HER},desk@example.org")

    assert named(path, "id=reference", "Sender=name", "Email=ignore") == [[HER]]
    assert named(path, "ID=id", "Sender=ignore", "Email=ignore") == [["55012"]]
    with pytest.raises(UsageError, match="no column 'sander'"):
        named(path, "Sander=name")
    with pytest.raises(UsageError, match="TITLE=ROLE"):
        named(path, "Sender=boss")


@pytest.mark.parametrize("first", ["ID-20931", "user_7", "customer.4410", "tel:5550134"])
def test_a_subject_file_keeps_its_first_line(file, first):
    assert read_subjects(file(f"{first}\n{HER}\n")) == [first, HER]


def test_a_subject_file_with_a_header(file):
    assert read_subjects(file(f"Name,E-mail\n{HER},{MAIL}\n")) == [HER, MAIL]
    with pytest.raises(UsageError, match="is a sheet"):
        read_subjects(file("First name;Last name\nInès;Bäcker\n"))
