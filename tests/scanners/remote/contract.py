"""What a connector supplies to be run through test_contract.py.

Add harnesses/<type>.py with a generator `harness(request)` that starts or empties its server,
yields a `Harness` and cleans up. It is run as a fixture, once a test: `request.getfixturevalue`
gives it `tmp_path` or a shared server, and it calls `needs` itself.
"""

from dataclasses import dataclass
from enum import Enum


@dataclass(frozen=True)
class Person:
    id: str  # the store's own, passed as --id
    name: str
    email: str


PERSON = Person("cust-4471", "Zoë Müller", "zoe.mueller@example.com")
BYSTANDER = Person("cust-44710", "Bob Stone", "bob.stone@example.com")
KEY = "dummy-key-7f3a9c"  # use it as the key or password: it must appear in no output
SHORT_PAGE = 4  # records; what a harness that can shorten pages cuts them to
FEW = 5 * SHORT_PAGE
DELETES_THAT_WORK = FEW // 4  # in a purge that fails half way


class Fault(Enum):
    EMPTY_PAGE = "an empty page with a token, in the middle of the person's listing"
    THROTTLE = "one 429 with Retry-After, or the protocol's equal"
    HALF_WAY = "some of the person's deletes work, and all later ones fail until `mend`"
    DOWN = "the entry's address does not answer"
    BAD_KEY = "the key is refused"


class Harness:
    """One account, seeded and inspected behind memcat's back."""

    entry: dict  # under `stores:`, without `name`; read anew before each command
    variables: dict  # for memcat's environment; read anew too
    faults = frozenset(Fault)  # those that its protocol can have
    several_pages = 250  # records; FEW, where pages are short

    def seed(self, person, texts):
        """Store one record a text, owned by `person.id`. The texts name nobody."""
        raise NotImplementedError

    def held(self, person):
        """All that the store has of this person, as a list that changes with any edit."""
        raise NotImplementedError

    def arm(self, fault):
        """Called after seeding. Make the fault happen in the commands that follow."""
        raise NotImplementedError

    def fired(self, fault):
        """Whether memcat met it. Asked only of EMPTY_PAGE and THROTTLE."""
        raise NotImplementedError

    def mend(self):
        """End HALF_WAY."""
        raise NotImplementedError
