"""Machines that sign real receipts for made-up findings, and call the service layer directly."""

from memcat.catalog.vault import Vault
from memcat.fleet.messages import About, Answer, Limits, MachineReceipt, Report, StoreFacts
from memcat.model import short_hash, timestamp
from memcat.server.fleet import dispatch, inventory, machines

STORE = "claude-code-1"


def about(name):
    return About(name=name, platform="linux", version="0.1.0", limits=Limits(allow_erase=True))


def store(store_id=STORE, **facts):
    usual = {"agent": "claude-code", "location": f"/home/dev/{store_id}", "scope": "project"}
    return StoreFacts(id=store_id, **usual | facts)


def answer_to(order, machine, vault, texts=(), certainty="certain", **facts):
    """A plan with these passages, or the receipt of an erasure that went well."""
    passages = [
        {"hits": [short_hash(text)], "store": STORE, "path": "a.md", "kind": "memory", "text": text}
        | {"certainty": certainty}
        for text in texts
    ]
    erased = facts.get("erased", len(order.approved) if order.step == "erase" else 0)
    found = len(texts) + erased
    line = {"id": STORE, "outcome": "erased" if erased else "found", "found": found}
    receipt = {
        "request": order.request,
        "machine": machine,
        "order": order.id,
        "step": order.step,
        "time": timestamp(),
        "status": "complete",
        "found": found,
        "erased": erased,
        "stores": [line | {"erased": erased}] if found else [],
    }
    signed = vault.sign(MachineReceipt(**receipt | facts).plain())
    return Answer(receipt=signed, passages=passages, stores=[store()] if texts else [])


class Simulated:
    def __init__(self, backend, machine, vault):
        self.backend, self.id, self.vault = backend, machine, vault

    @classmethod
    def laptop(cls, backend, keys, name):
        vault = Vault(keys)
        return cls(backend, machines.enrol(backend.database, vault.public_key, about(name)), vault)

    @classmethod
    def server(cls, backend):
        return cls(backend, machines.SERVER, backend.vault)

    @property
    def row(self):
        with self.backend.database.read() as connection:
            return machines.get(connection, self.id)

    def report(self, stores, findings=()):
        told = Report(about=about(self.row.name), stores=stores, findings=findings)
        inventory.save(self.backend.database, self.id, told)

    def orders(self):
        return dispatch.orders_for(self.backend, self.row)

    def answer(self, *texts, **facts):
        """Answers every order alike, and returns them."""
        orders = self.orders()
        for order in orders:
            self.send(answer_to(order, self.id, self.vault, texts, **facts))
        return orders

    def send(self, answer):
        receipt = dispatch.check(self.backend, self.row, answer)
        dispatch.accept(self.backend, self.row, answer, receipt)
