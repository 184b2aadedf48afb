import pytest

ZOE = ("--subject", "Zoë Müller", "--subject", "zoe.mueller@example.com")


class Account:
    """Runs memcat on one entry of the policy file, for one person."""

    def __init__(self, memcat):
        self.memcat, self.variables = memcat, {}

    def use(self, entry, variables=None, **policy):
        self.memcat.configure(stores=[{"name": "app", **entry}], **policy)
        self.variables = variables or {}

    def __call__(self, command, *options, expect=0):
        who = ZOE if command in ("find", "purge", "verify") else ()
        return self.memcat.json(command, *options, *who, expect=expect, env=self.variables)

    def purge(self, *options, expect=0):
        return self("purge", "--yes", *options, expect=expect)


@pytest.fixture
def app(memcat):
    return Account(memcat)
