"""What the agents of the frozen company remember. All people in it are made up."""

import json
import re
import uuid

ZOE = ("--subject", "Zoë Müller", "--subject", "zoe.mueller@example.com")
IVAN, HANA, PRIYA, OMAR = "Ivan Petrov", "Hana Sato", "Priya Nair", "Omar Haddad"

TICKET = """Ticket 4412
Requester: Zoë Müller
Phone: +49 151 2345 6789
Born: 1984-03-09
Diagnosis: migraine

The printer on the third floor jams."""
CUSTOMERS = [
    {"name": "Zoë Müller", "plan": "gold", "seats": 4, "address": {"city": "Graz"}},
    {"name": "Tomás Okafor", "plan": "basic", "seats": 2, "address": {"city": "Lagos"}},
]
ORDER = {"order": 77, "customer": "zoe.mueller@example.com", "item": "walking frame"}

# Later rules take more than the released ones in some of these, and less in others.
ZOES_NOTES = {
    "MEMORY.md": "- [Zoë Müller](zoe_mueller.md): the gold customer\n- [Team](team.md): roles\n",
    "zoe_mueller.md": "# Zoë Müller\n\nHer mobile is +49 151 2345 6789.\n"
    "On medical leave until the end of May.\n",
    "team.md": """# Team

- Zoë Müller prefers invoices as PDF.
- Zoë is allergic to nuts.
- Tomás Okafor signs off releases.
- Tomás Okafor and Zoë Müller run the audit.
- Zoë Müller has Multiple Sclerosis.
- The rota was changed twice. Ask Zoë Müller about it. The office closes at six.
  - Keys are at the front desk.
- Ring +49 151 2345 6789 before noon.
""",
    "meetings.md": """# Meetings

## Call with Zoë Müller about the refund

The refund is 40 euros.

## Planning

Zoë Müller wants a window seat. Tomás Okafor wants the aisle.

| Who | Room |
|---|---|
| Zoë Müller | 12 |
| Tomás Okafor | 14 |
""",
    "suppliers.md": "# Suppliers\n\n- Zoë Müller bakes our cakes.\n  - Order by Friday.\n",
}
ZOES_TURNS = [
    "Zoë Müller wants a refund. She paid twice. The customer is upset. Ask Tomás Okafor.",
    "Tomás Okafor met Zoë Müller (zoe.mueller@example.com) on Monday.",
    "Write to Zoë Müller today. Zoë reads mail at night.",
    "Remember: On medical leave until the end of May.",
    "The courier rang +49 151 2345 6789 twice.",
    "Z. Müller signed the form.",
]
ZOES_RESULTS = [TICKET, json.dumps(CUSTOMERS), json.dumps(ORDER, indent=1)]
TEAM_MEMORY = [
    "Zoë Müller pays late. The account is on hold.",
    "Tomás Okafor approves refunds.",
    "Tomás Okafor visits Zoë Müller in June.",
    TICKET,
]

# Ivan is erased but for a namesake's passages, Hana is held, and Priya waits for a hold to end.
OTHERS_NOTES = {
    "people.md": """# People

- Ivan Petrov owes us 90 euros.
- Hana Sato is a witness.
- Priya Nair moved to Pune.
- Omar Haddad left in March.
- The lift was serviced. The bill went to Ivan Petrov, the plumber. It is due in May.
""",
}
OTHERS_RESULTS = ["Job 12\nCustomer: Ivan Petrov\nTrade: plumber\nRate: 60 an hour"]
HELD_NOTES = {
    "priya_nair.md": "# Priya Nair\n\nAsked for a later start on Fridays.\n",
    "case.md": "# Case\n\n- The hearing is in May.\n",
}
HELD_TURNS = ["Open the file on Priya Nair.", "Noted: Asked for a later start on Fridays."]


def project(home, name, notes, turns=(), results=()):
    """A Claude Code project with these notes and one conversation."""
    cwd = home / "work" / name
    cwd.mkdir(parents=True)
    folder = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(cwd))
    (folder / "memory").mkdir(parents=True)
    for file, text in notes.items():
        (folder / "memory" / file).write_text(text, "utf-8")
    session = str(uuid.uuid5(uuid.NAMESPACE_URL, name))
    blocks = [[{"type": "tool_result", "tool_use_id": "t1", "content": text}] for text in results]
    lines = [
        {"type": "user", "cwd": str(cwd), "sessionId": session, "uuid": f"turn-{number}"}
        | {"message": {"role": "user", "content": content}}
        for number, content in enumerate(["Hello.", *turns, *blocks])
    ]
    (folder / f"{session}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
