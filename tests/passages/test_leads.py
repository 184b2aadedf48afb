"""Which identifiers a person's passages give for them. A "?" marks one that is only suggested."""

import pytest

from memcat.passages.leads import is_said_of_another, leads_in_fields, leads_in_prose
from memcat.passages.model import Field
from tests.passages.erasing import cast_of

CAST = cast_of("Inès Bäcker")
PHONE = "+49 171 5550142"


def shown(leads):
    return [lead.identifier.text + "?" * bool(lead.doubt) for lead in leads if lead.sort != "birth"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Inès Bäcker (ib@example.org) called.", ["ib@example.org"]),
        (f"Inès Bäcker <ib@example.org>, {PHONE}", ["ib@example.org", PHONE]),
        (f"Inès Bäcker moved. Her mobile is {PHONE}.", [PHONE]),
        (f"Inès Bäcker moved. You can reach her on {PHONE}.", [PHONE]),
        (f"Call Inès Bäcker at {PHONE} tomorrow.", [PHONE]),
        ("Inès Bäcker's new address is ib@example.org.", ["ib@example.org"]),
        ("Inès Bäcker (Kundennummer K-771204) hat angerufen.", ["K-771204"]),
        (f"Inès Bäcker ist umgezogen. Ihre Handynummer lautet {PHONE}.", [PHONE]),
        ("Inès Bäcker, member no. 40021877, cancelled.", ["40021877"]),
        ("Inès Bäcker paid. Her IBAN is DE02120300000000202051.", ["DE02120300000000202051"]),
        ("Inès Bäcker (@ibk_84) is away.", ["@ibk_84"]),
        (f"Inès Bäcker\n- **Phone:** {PHONE}\n- GitHub: ibaecker84", [PHONE, "ibaecker84"]),
        ("Inès Bäcker (cust-88213) wrote.", ["cust-88213"]),
        # Only suggested
        ("Inès Bäcker (WEB-2291) is waiting.", ["WEB-2291?"]),
        ("Inès Bäcker (billing@example.org) wrote.", ["billing@example.org?"]),
        ("Inès Bäcker, customer no. 4471, wrote.", ["4471?"]),
        ("Inès Bäcker (@admin) is away.", ["@admin?"]),
        ("Inès Bäcker looks after customer no. K-500112.", ["K-500112?"]),
        ("Inès Bäcker lives with Pavel Novák. Her mobile is 0171 5550142.", ["0171 5550142?"]),
        ("To: Inès Bäcker, pn@example.com", ["pn@example.com?"]),
        # Not theirs
        ("Inès Bäcker wrote to shop@example.com.", []),
        (f"Inès Bäcker is ill. Her husband's mobile is {PHONE}.", []),
        (f"Inès Bäcker asked for our phone number, {PHONE}.", []),
        (f"Inès Bäcker\n- Emergency contact phone: {PHONE}", []),
        (f"Inès Bäcker reports to Pavel Novák ({PHONE}).", []),
        ("Inès Bäcker (2026-03-01) owes 4200.50 for version 2.11.4.", []),
        ("Inès Bäcker disputes invoice INV-20931.", []),
        ("Inès Bäcker, 10:45, room 12.", []),
    ],
)
def test_in_prose(text, expected):
    assert sorted(set(shown(leads_in_prose(text, CAST, 0)))) == sorted(expected)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"name": "Inès Bäcker", "id": "K-771204"}, ["K-771204"]),
        ({"properties.name": "Inès Bäcker", "id": "K-771204"}, ["K-771204"]),
        ({"customer.name": "Inès Bäcker", "customer.id": "K-771204", "id": "ch_9x8"}, ["K-771204"]),
        ({"Requester": "Inès Bäcker", "id": "WEB-2291"}, []),
        ({"customerId": "K-771204", "orderId": "O-991827"}, ["K-771204"]),
        ({"mobilePhone": "0171 5550142", "amount": "1200000"}, ["0171 5550142"]),
        ({"Date of birth": "1984-02-11", "Patient no": "P-118827"}, ["P-118827"]),
        ({"login": "ines.b", "username": "root"}, ["ines.b", "root?"]),
        ({"name": "Inès Bäcker", "id": "17"}, ["17?"]),
        ({"email": "office@example.org"}, ["office@example.org?"]),
        ({"company.phone": PHONE, "emergency_email": "x@example.org"}, []),
        ({"body": f"My new number is {PHONE}."}, [PHONE]),
        ({"body": f"I rang {PHONE} twice."}, []),
        ({"phone": "[erased]", "email": "n/a"}, []),
    ],
)
def test_in_a_record(fields, expected):
    assert shown(leads_in_fields([Field(*each) for each in fields.items()], CAST, 0)) == expected


@pytest.mark.parametrize(
    ("before", "is_anothers"),
    [
        ("Pavel Novák (", True),
        ("Pavel's mobile is ", True),
        ("The switchboard is ", True),
        ("Pavel Novák rang ", False),
        ("Pavel Novák met Inès Bäcker (", False),
        ("Missed call from ", False),
    ],
)
def test_a_number_may_turn_out_to_be_somebody_elses(before, is_anothers):
    text = before + PHONE
    assert is_said_of_another(text, (len(before), len(text)), CAST) == is_anothers
