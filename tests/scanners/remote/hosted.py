"""Runs memcat against one vendor's stand-in, for the tests of that vendor."""

import json

from tests.scanners.remote.contract import KEY, PERSON
from tests.scanners.remote.harnesses._hosted import FAST

SUBJECT = ("--subject", PERSON.name, "--subject", PERSON.email)
LINKED = (*SUBJECT, "--id", f"vendor={PERSON.id}")
MENTION = f"Prefers tea. Was referred by {PERSON.name}. Pays by invoice."
EDITED = "Prefers tea. [erased] Pays by invoice."


class Vendor:
    def __init__(self, memcat, server, type_, **options):
        self.memcat, self.server = memcat, server
        self.entry = {"name": "vendor", "type": type_, "endpoint_url": server.url, **FAST}
        self.entry |= options or {"api_key_env": "VENDOR_KEY"}
        self.policies = []

    def run(self, *arguments, expect=0):
        self.memcat.configure(stores=[self.entry], policies=self.policies)
        done = self.memcat(*arguments, expect=expect, env={"VENDOR_KEY": KEY})
        assert KEY not in done.text
        return done

    def json(self, *arguments, expect=0):
        return self.run(*arguments, "--json", expect=expect).json

    def purge(self, *arguments, expect=0):
        receipt = self.json("purge", "--yes", *(arguments or LINKED), expect=expect)
        assert not mentions_person(receipt)
        return receipt

    def found(self, *arguments, expect=0):
        hits = self.json("find", *(arguments or LINKED), expect=expect)["hits"]
        return " ".join(hit["text"] for hit in hits if hit["certainty"] == "certain")


def outcomes(receipt):
    return {store["outcome"] for store in receipt["stores"]} - {"clean"}


def codes(report):
    return {problem["code"] for problem in report["problems"]}


def mentions_person(data):
    text = json.dumps(data, ensure_ascii=False)
    return any(trace in text for trace in ("Müller", "mueller", f'{PERSON.id}"', f"{PERSON.id}/"))
