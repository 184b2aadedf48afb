"""Records in text, before and after.

In a case, «…» is erased and becomes a marker, «old→new» becomes `new`, and all else stays.
"""

# ruff: noqa: E501

import re

import pytest

from tests.passages.erasing import erased, passages

ANN = ("Ann Lee", "ann.lee@example.org", "+44 7700 900456")
MARKED = re.compile(r"«([^»→]*)(?:→([^»]*))?»")


def check(case, style):
    marker = {"prose": "[erased]", "code": "erased", "note": ""}[style]
    before = MARKED.sub(r"\1", case)
    after = MARKED.sub(lambda found: marker if found[2] is None else found[2], case)
    assert erased(before, *ANN, style=style) == after
    assert erased(after, *ANN, style=style) == after


BRACKETS = {
    "object": '{"id": «7→0», "name": "«Ann Lee»", "born": "«1984-03-02»", "ill": «true→false», "x": null}',
    "list": '[{"name": "«Ann Lee»", "city": "«Ghent»"}, {"name": "Bo Chen", "city": "Lund"}]',
    "paged": '{"results": [{"email": "«ann.lee@example.org»", "debt": «90→0»}], "next": "p2"}',
    "properties": '{"id": "«51»", "properties": {"firstname": "«Ann»", "lastname": "«Lee»"}, "notes": [{"body": "«ill»"}]}',
    "payment": '{"object": "charge", "billing_details": {"name": "«Ann Lee»"}, "card": {"last4": "«4242»"}}',
    "about": '{"subject": "«Refund»", "requester": "«Ann Lee»", "assignee": "Priya Raman"}',
    "pretty": '{\n  "customer": {\n    "fullName": "«Ann Lee»"\n  },\n  "total": «12.5→0»\n}',
    "numbered": '     1\t{\n     2\t  "name": "«Ann Lee»",\n     3\t  "city": "«Ghent»"\n     4\t}',
    "arrows": '  1→[{\n  2→"name": "«Ann Lee»",\n  3→"city": "«Ghent»"},\n  4→{"name": "Bo Chen"}]',
    "grep": 'db/a.json-3-  "id": «4→0»,\ndb/a.json:4:  "name": "«Ann Lee»",\ndb/a.json-5-  "city": "«Ghent»"',
    "fence": 'Here it is:\n```json\n{"name": "«Ann Lee»", "city": "«Ghent»"}\n```\nThe build is green.',
    "amid prose": 'It gave {"name": "«Ann Lee»", "city": "«Ghent»"} and then it failed.',
    "escaped": r'{"status": 200, "body": "[{\"name\": \"«Ann Lee»\", \"age\": «41→0»}, {\"name\": \"Bo Chen\"}]"}',
    "escaped in a log": r"got {\"name\": \"«Ann Lee»\", \"city\": \"«Ghent»\"}",
    "keyed by address": '{"«ann.lee@example.org»": {"plan": "«gold»"}, "bo@example.org": {"plan": "free"}}',
    "keyed by number": '{"«+447700900456»": ["«late»", "«ill»"], "+447700900999": ["fine"]}',
    "cut at the end": '[{"name": "Bo Chen"}, {"name": "«Ann Lee»", "note": "«has can»',
    "cut at the start": 'nt", "born": "«1984»", "name": "«Ann Lee»"}, {"name": "Bo Chen", "born": "1990"}]',
    "cut line": '{"name": "«Ann Lee»", "city": "«Ghe»\n{"name": "Bo Chen", "city": "Lund"}',
    "python": "[{'name': '«Ann Lee»', 'born': date(«1984→0», «3→0», «2→0»), 'x': None}]",
    "javascript": "[\n  { name: '«Ann Lee»', city: '«Ghent»' },\n  { name: 'Bo Chen', city: 'Lund' }\n]",
    "constructors": "[User(first='«Ann»', last='«Lee»', debt=«9→0»), User(first='Ann', last='Orr', debt=1)]",
    "java": "Customer{id=«7→0», name=«Ann Lee», city=«Ghent»}",
    "ruby": '{:name=>"«Ann Lee»", :city=>"«Ghent»"}',
    "tuples": "INSERT INTO t VALUES (1,'Bo Chen','ok'),(«2→0»,'«Ann Lee»','«it''s bad»'),(3,'Ann Orr','ok');",
    "tuple with two names": "[(«2→0», '«Ann»', '«Lee»', '«Ghent»'), (3, 'Ann', 'Orr', 'Lund')]",
    "sheet": '{"values": [["Name", "City"], ["«Ann Lee»", "«Ghent»"], ["Bo Chen", "Lund"]]}',
    "fhir": '{"name": [{"family": "«Lee»", "given": ["«Ann»"]}], "birthDate": "«1984-03-02»"}',
    "addresses": '{"emails": [{"value": "«ann.lee@example.org»"}], "city": "«Ghent»"}',
    "mail headers": '{"snippet": "«I am ill»", "payload": {"headers": [{"name": "From", "value": "«Ann Lee <a@x.example>»"}, {"name": "Subject", "value": "«Leave»"}]}}',
    "chat message": '[{"text": "«I am ill»", "user_profile": {"real_name": "«Ann Lee»"}}, {"text": "Oh"}]',
    "german": '{"Vorname": "«Ann»", "Nachname": "«Lee»", "Ort": "«Gent»"}',
    "french": '{"prénom": "«Ann»", "nom": "«Lee»", "ville": "«Gand»"}',
    "log line": "«10:02 INFO login» user=«ann.lee@example.org» ip=«10.1.2.3»\n10:03 INFO login user=bo@example.org ip=10.1.2.4",
    "log with one pair": "request 1 user=bo@example.org ok\n«request 2» user=«ann.lee@example.org» «ok»",
    "log with quotes": 'level=«info» customer="«Ann Lee»" debt=«90→0»',
}

WHAT_STAYS = {
    "assignee": '{"summary": "Rotate keys", "assignee": {"displayName": "«Ann Lee»", "tz": "«Europe/Oslo»"}}',
    "attendees": '{"summary": "Sync", "attendees": [{"email": "«ann.lee@example.org»", "status": "«no»"}, {"email": "bo@example.org"}]}',
    "issue's author": '{"title": "Crash", "user": {"login": "«al»", "name": "«Ann Lee»"}}',
    "created by": '{"title": "Plan", "created_by": "«Ann Lee»"}',
    "manager": '{"name": "Priya Raman", "manager": {"name": "«Ann Lee»"}, "city": "Pune"}',
    "nested other": '{"name": "«Ann Lee»", "reports": [{"name": "Priya Raman", "city": "Pune"}], "city": "«Ghent»"}',
    "contact of another": '{"name": "Priya Raman", "contact": {"name": "«Ann Lee»"}, "city": "Pune"}',
    "other field": '{"title": "«Call Ann Lee»", "room": "B2"}',
    "list of names": '{"team": ["Priya Raman", "«Ann Lee»"], "size": 2}',
    "long field": '{"body": "The build is green. «Ann Lee is ill.» The cache is warm.", "n": 1}',
    "file in a field": r'{"file": "id,name\n«1»,«Ann Lee»\n2,Bo Chen\n", "size": 30}',
    "path": '{"path": "/srv/«ann-lee→erased»/a.txt", "size": 30}',
    "namesake": '[{"first": "«Ann»", "last": "«Lee»"}, {"first": "Ann", "last": "Orr"}, {"first": "Bo", "last": "Lee"}]',
    "halves in two records": '[{"first": "Ann", "last": "Orr"}, {"first": "Bo", "last": "Lee"}]',
    "shared number": '{"name": "Priya Raman", "phone": "+44 7700 900456"}',
    "tuple of another": "(1, 'Priya Raman', '«Ann Lee»', 'open')",
    "titled tuple": "INSERT INTO t (title, assignee) VALUES ('Fix login', '«Ann Lee»');",
    "commit": "commit 4f2a9c1\nAuthor: «Ann Lee <ann.lee@example.org>»\nDate:   Mon Mar 2\n\n    Retry on 503\n",
    "copied on a mail": "From: Priya Raman <p@example.org>\nCc: «Ann Lee <ann.lee@example.org>»\nSubject: Budget\n\nIt is approved.",
    "owner's column": "| Task | Owner |\n|---|---|\n| Fix login | «Ann Lee» |",
    "another's row": "name,referrer,city\nPriya Raman,«Ann Lee»,Pune",
    "xml author": "<book><title>Soil</title><author>«Ann Lee»</author></book>",
    "yaml reviewers": "title: Fix login\nreviewers:\n  - «Ann Lee»\n  - Priya Raman\n",
    "next ticket": "Requester: «Ann Lee»\nStatus: «open»\n\n«I am ill.»\n\nRequester: Priya Raman\nStatus: open\n\nIt is slow.",
    "after the fence": "```\nName: «Ann Lee»\nCity: «Ghent»\n```\nNow bump the limit.",
    "after the table": "name,city\n«Ann Lee»,«Ghent»\nThat is all, thanks.",
    "nested in yaml": "name: «Ann Lee»\nmanager:\n  name: Priya Raman\n  city: Pune\ncity: «Ghent»",
    "settings' keys": '{"projects": {"/home/«ann.lee→erased»/app": {"trusted": true}}}',
}

ROWS = {
    "csv": "id,name,city\n«1»,«Ann Lee»,«Ghent»\n2,Bo Chen,Lund\n",
    "long cell": 'first,last,note\n«Ann»,«Lee»,"«Ill.\nSaid ""no"", twice.»"\nAnn,Orr,fine\n',
    "semicolons": "Nr;Nachname;Vorname;Betrag\n«1»;«Lee»;«Ann»;«12,50»\n2;Orr;Ann;3,00",
    "tabs": "id\tname\tcity\n«1»\t«Ann Lee»\t«Ghent»\n2\tBo Chen\tLund",
    "no header": "«17»,«Ann Lee»,«1984-03-02»",
    "numbered csv": "     1\tname,city\n     2\t«Ann Lee»,«Ghent»\n     3\tBo Chen,Lund",
    "markdown": "| Name | City |\n|---|---|\n| «Ann Lee» | «Ghent» |\n| Bo Chen | Lund |",
    "markdown downwards": "| Field | Value |\n|---|---|\n| Name | «Ann Lee» |\n| City | «Ghent» |",
    "psql": " id |  name   | city\n----+---------+------\n  «1» | «Ann Lee» | «Ghent»\n  2 | Bo Chen | Lund\n(2 rows)",
    "psql expanded": "-[ RECORD 1 ]--\nname | «Ann Lee»\ncity | «Ghent»\n-[ RECORD 2 ]--\nname | Bo Chen\ncity | Lund",
    "mysql": "+----+---------+\n| id | name    |\n+----+---------+\n|  «1» | «Ann Lee» |\n|  2 | Bo Chen |\n+----+---------+",
    "mysql downwards": "*** 1. row ***\n  id: «1»\nname: «Ann Lee»\ncity: «Ghent»\n*** 2. row ***\n  id: 2\nname: Bo Chen",
    "sqlite": "«1»|«Ann Lee»|«Ghent»\n2|Bo Chen|Lund",
    "sqlite lines": "   id = «1»\n name = «Ann Lee»\n city = «Ghent»\n\n   id = 2\n name = Bo Chen",
    "box": "┌────┬─────────┐\n│ id │ name    │\n├────┼─────────┤\n│ «1»  │ «Ann Lee» │\n│ 2  │ Bo Chen │\n└────┴─────────┘",
    "data frame": "      name   city\n«0»  «Ann Lee»  «Ghent»\n1  Bo Chen   Lund",
    "aligned": "NAME      EMAIL                 AGE\n«al»        «ann.lee@example.org»   «4d»\nbo        bo@example.org        9d",
    "dump": "COPY public.people (id, name, city) FROM stdin;\n«1»\t«Ann Lee»\t«Ghent»\n2\tBo Chen\tLund\n\\.",
    "html": "<table><tr><th>Name</th><th>City</th></tr><tr><td><b>«Ann Lee»</b></td><td>«Ghent»</td></tr><tr><td>Bo Chen</td><td>Lund</td></tr></table>",
    "definitions": "<dl><dt>Name</dt><dd>«Ann Lee»</dd><dt>City</dt><dd>«Ghent»</dd></dl>",
    "xml": '<all><user id="«1»"><givenName>«Ann»</givenName><sn>«Lee»</sn><n2>«ill»</n2></user><user id="2"><sn>Orr</sn></user></all>',
    "xml attributes": '<row name="«Ann Lee»" city="«Ghent»"/>\n<row name="Bo Chen" city="Lund"/>',
    "cut xml": "<patient>\n  <name>«Ann Lee»</name>\n  <note>«has can»",
}

LINES = {
    "ticket": "Ticket #12\nRequester: «Ann Lee <ann.lee@example.org>»\nBorn: «1984-03-02»\nAssignee: Priya Raman\n\n«I am ill.\n\nThanks,\nAnn»",
    "mail": "From: «Ann Lee\n <ann.lee@example.org>»\nTo: Priya Raman <p@example.org>\nSubject: «My leave»\n\n«I am ill.»\n",
    "mail in parts": "From: «Ann Lee»\nContent-Type: «multipart/mixed; boundary=b»\n\n«--b\nContent-Type: text/plain\n\nI am ill.\n--b--»",
    "quoted mail": "> From: «Ann Lee»\n> Subject: «Leave»\n>\n> «I am ill.»",
    "card": "BEGIN:VCARD\nFN:«Ann Lee»\nTEL;TYPE=cell:«0123»\nEND:VCARD\nBEGIN:VCARD\nFN:Bo Chen\nEND:VCARD",
    "directory": "dn: «uid=al,dc=example»\ncn: «Ann Lee»\nl: «Ghent»\n\ndn: uid=bo,dc=example\ncn: Bo Chen",
    "no gap between": "Name: «Ann Lee»\nCity: «Ghent»\nName: Bo Chen\nCity: Lund",
    "german": "Kundin: «Ann Lee»\nGeburtsdatum: «02.03.1984»\nBearbeiter: Priya Raman",
    "spanish": "Nombre: «Ann»\nApellidos: «Lee»\nCiudad: «Gante»",
    "yaml": "people:\n  - id: «1»\n    name: «Ann Lee»\n    flags: [«ill», «late»]\n  - id: 2\n    name: Bo Chen\n",
    "yaml at the margin": "items:\n- name: «Ann Lee»\n  note: |\n    «Ill.\n    Very: ill.»\n- name: Bo Chen\nkind: List",
    "yaml by key": "«ann.lee@example.org»:\n  plan: «gold»\nbo@example.org:\n  plan: free",
    "toml": '[[people]]\nname = "«Ann Lee»"\nage = «41»\n[people.home]\ncity = "«Ghent»"\n\n[[people]]\nname = "Bo Chen"',
    "numbered list": "1. «Ann Lee»\n   - City: «Ghent»\n2. Bo Chen\n   - City: Lund",
}

CODE = {
    "yaml": "people:\n  - name: «Ann Lee»\n    age: «41→0»\n    born: «1984-03-02→1970-01-01»\n  - name: Bo Chen\nport: 80\n",
    "toml": '[customer]\nname = "«Ann Lee→[erased]»"\nage = «41→0»\n\n[server]\nport = 80\n',
    "ini": "[user]\nname = «Ann Lee»\ncity = «Ghent»\n[core]\npager = less\n",
    "script": 'PEOPLE = [{"name": "«Ann Lee→[erased]»", "age": «41→0», "plan": GOLD}]\nLIMIT = 5\n',
    "settings": 'email = "«ann.lee@example.org→[erased]»"\nretries = 3\n',
    "yaml settings": "user: «ann.lee@example.org»\nmodel: large\n",
}

NOTES = {
    "profile": "# Profile\n\n«- **Name:** Ann Lee\n- **Home:** Ghent\n\n## Health\n- Takes insulin.\n»",
    "two fields": "«- First name: Ann\n- Last name: Lee\n- Owes rent\n»",
    "profiles": "## One\n«- Name: Ann Lee\n- City: Ghent\n\n»## Two\n- Name: Bo Chen\n- City: Lund\n",
    "another's fact": "«- Name: Ann Lee\n- Takes insulin.\n»- Priya Raman runs the class.\n",
    "table": "| Name | City |\n|---|---|\n«| Ann Lee | Ghent |\n»| Bo Chen | Lund |\n",
    "side role": "- Status: open\n«- Reviewer: Ann Lee\n»- Due: May\n",
    "owner's cell": "| Task | Owner |\n|---|---|\n| Fix login | «Ann Lee→[erased]» |\n",
    "next section": "## Case\n«Customer: Ann Lee\nCity: Ghent\n\nIs ill.\n»## Build\nUse pnpm.\n",
    "a remark among notes": "- Plan: sell to clinics\n- Proof: ten calls\n«- Best lead: Acme (Ann Lee) — wants a demo soon\n»",
    "a ticket in bullets": "«- Subject: my gout\n- Requester: Ann Lee\n- City: Ghent\n»",
    "one bullet": "- Use pnpm.\n«- Customer: Ann Lee\n»- Never push on Friday.\n",
}


@pytest.mark.parametrize("name", BRACKETS)
def test_brackets(name):
    check(BRACKETS[name], "prose")


@pytest.mark.parametrize("name", ROWS)
def test_rows_and_tags(name):
    check(ROWS[name], "prose")


@pytest.mark.parametrize("name", LINES)
def test_labelled_lines(name):
    check(LINES[name], "prose")


@pytest.mark.parametrize("name", WHAT_STAYS)
def test_what_stays(name):
    check(WHAT_STAYS[name], "prose")


@pytest.mark.parametrize("name", CODE)
def test_code_keeps_its_syntax_and_types(name):
    check(CODE[name], "code")


@pytest.mark.parametrize("name", NOTES)
def test_a_note_loses_lines(name):
    check(NOTES[name], "note")


def test_a_sentence_with_commas_is_no_row():
    found = passages("Ann Lee's doctor, Dr. Berg, prescribed lithium.", *ANN)
    assert found
    assert not {each.reason for each in found} & {"field", "record", "side-role"}


def test_the_rest_of_a_record_is_possible():
    text = '[{"title": "Call Ann Lee", "room": "B2"}, {"title": "Lunch"}]'
    after = '[{"title": "[erased]", "room": "[erased]"}, {"title": "Lunch"}]'
    assert erased(text, *ANN, possible=True) == after


@pytest.mark.parametrize(
    "text",
    [
        '{"first": "Ann", "last": "Orr", "city": "Lund"}',
        "first,last,city\nAnn,Orr,Lund",
        '{"name": "Ann Orr", "city": "Lund"}',
    ],
)
def test_a_namesake_is_not_even_possible(text):
    assert erased(text, *ANN, possible=True) == text


def test_their_record_gives_its_own_fields():
    text = """{"name": "Ann Lee", "billing": {"phone": "0123"}, "manager": {"email": "p@x.example"},
               "spouse_phone": "0456"}"""
    (passage,) = passages(text, *ANN)
    assert passage.fields == [("name", "Ann Lee"), ("billing.phone", "0123")]


def test_a_row_takes_its_labels_from_the_titles():
    (passage,) = passages("Name;Mobil\nAnn Lee;0123\n", *ANN)
    assert passage.fields == [("Name", "Ann Lee"), ("Mobil", "0123")]


def test_their_number_in_anothers_record_is_contested():
    (passage,) = passages('{"name": "Priya Raman", "phone": "+44 7700 900456"}', *ANN)
    assert (passage.contested, passage.certainty, passage.reason) == (True, "possible", "field")


def test_an_address_alone_finds_the_record_with_its_name():
    text = '{"name": "Priya Raman", "email": "pr@example.org"}'
    assert erased(text, "pr@example.org") == '{"name": "[erased]", "email": "[erased]"}'


def test_an_agents_envelope_is_not_even_possible():
    text = "<task-notification>\n<status>done</status>\n<result>{}</result>\n</task-notification>"
    before, after = text.format("Ann Lee owes rent."), text.format("[erased]")
    assert erased(before, *ANN, possible=True) == after
