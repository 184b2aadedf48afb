"""The files that people write, as their editors and spreadsheets save them."""

import pytest

from memcat.erasure.selectors.person.request_files import read_requests, read_subjects
from memcat.formats.typed import typed_text
from memcat.model import UsageError
from tests.end_to_end.laptop.home import ADDRESS, HER, NAME, write

REQUESTS = f"reference,name,email\nT-1,{NAME},{ADDRESS}\nT-2,Bo Chen,bo@example.org\n"
SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "UTF-16LE without a mark": lambda text: text.encode("utf-16-le"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "no last line ending": lambda text: text.rstrip().encode(),
}


def people_in(path):
    people, _ = read_requests(path)
    return {each.reference: [own.text for own in each.identifiers] for each in people}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_however_they_are_saved(memcat, home, saved):
    note = write(home / "cafés/a.md", saved(f"# Plan\n\n- one\n- {NAME} called\n- two\n"))
    write(memcat.config, saved("stores:\n  - name: notes\n    type: folder\n    path: ~/cafés\n"))
    subjects = write(home / "who.txt", saved(f"{NAME}\n\n{ADDRESS}\n"))
    requests = write(home / "requests.csv", saved(REQUESTS))

    memcat("purge", *HER, "--yes")

    assert note.read_bytes() == saved("# Plan\n\n- one\n- two\n")
    assert read_subjects(subjects) == [NAME, ADDRESS]
    assert people_in(requests) == {"T-1": [NAME, ADDRESS], "T-2": ["Bo Chen", "bo@example.org"]}


@pytest.mark.parametrize(
    "text",
    [
        f"Requests in May;;\n;;\nRef;Full name;E-mail\nT-1;{NAME};{ADDRESS}\n;;\n",
        f"sep=;\nreference;name;email\nT-1;{NAME};{ADDRESS}\n",
        f"reference\tfirst name\tsurname\temail\nT-1\tInès\tBäcker\t{ADDRESS}\n",
        f"reference,name,email,agent email\nT-1,{NAME},{ADDRESS},desk@example.org\n",
        f"reference,name\nT-1,{NAME} <{ADDRESS}>\n",
    ],
)
def test_shapes_of_a_request_file(tmp_path, text):
    assert people_in(write(tmp_path / "a.csv", text)) == {"T-1": [NAME, ADDRESS]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["Zoë", "Zoë Müller", "José Ñúñez\n", "Åsa Öberg\n", "Ó’Néill\n"])
def test_one_short_name_is_read_rightly(text, encoding):
    assert typed_text(text.encode(encoding), "file") == text


def test_utf_16_without_a_mark_is_erased_as_a_note(memcat, claude):
    note = claude.note("app", "a.md", f"# Plan\n\n- {NAME} called\n- two\n".encode("utf-16-be"))

    memcat("purge", *HER, "--yes")

    assert note.read_bytes() == "# Plan\n\n- two\n".encode("utf-16-be")


def test_a_pasted_note_with_no_break_spaces(memcat, claude):
    note = claude.note("app", "a.md", f"-\xa0one\n-\xa0{NAME}\n\xa0\xa0-\xa0is ill\n-\xa0two\n")

    memcat("purge", *HER, "--yes")

    assert note.read_text() == "-\xa0one\n-\xa0two\n"


def test_an_open_quote_does_not_make_one_person_of_two(tmp_path):
    with pytest.raises(UsageError, match="quote"):
        read_requests(write(tmp_path / "a.csv", f'name\n"{NAME}\nBo Chen\n'))


@pytest.mark.parametrize(
    "text",
    [
        f'Subjects\n"Bäcker, Inès",,\n,,\n{ADDRESS},,\n',
        f"Bäcker, Inès;{ADDRESS}",
        f"Bäcker, Inès\t{ADDRESS}",
        f'# Ticket 7\n"Bäcker, Inès",{ADDRESS}',
        f'"Bäcker, Inès" <{ADDRESS}>',
    ],
)
def test_shapes_of_a_subject_file(tmp_path, text):
    assert read_subjects(write(tmp_path / "who.txt", text)) == ["Bäcker, Inès", ADDRESS]
