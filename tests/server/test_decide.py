import re
import subprocess
import sys
from pathlib import Path

import pytest

from memcat.policy import decide as module
from memcat.policy.decide import ACTIONS, NO_PERMIT, REASONS, Identity, Resource, decide

BILLING = Resource("billing", ("team:billing", "user:rita"), ("team:billing",), ("acme",))
HELD = BILLING._replace(held=True)
CLERK = Identity("cleo", ("billing",))
OWNER = Identity("me", clients=("acme",), role="owner")


@pytest.mark.parametrize(
    ("identity", "action", "store", "permit", "rule"),
    [
        (CLERK, "remember", BILLING, True, "writer"),
        (CLERK, "recall", BILLING, True, "reader"),
        (Identity("rita"), "recall", BILLING, True, "reader"),
        (Identity("rita"), "forget", BILLING, False, NO_PERMIT),
        (Identity("billing"), "recall", BILLING, False, NO_PERMIT),
        (Identity("rita", role="laptop"), "recall", BILLING, False, NO_PERMIT),
        (CLERK._replace(clients=("globex",)), "recall", BILLING, False, "other-client"),
        (CLERK, "remember", HELD, True, "writer"),
        (CLERK, "forget", HELD, False, "held"),
        (Identity("ada", role="admin"), "forget", HELD, False, "held"),
        (Identity("ada", role="admin"), "unheard-of", BILLING, False, NO_PERMIT),
        (OWNER, "write", BILLING, True, "owner"),
        (OWNER, "read", HELD, True, "owner"),
        (OWNER, "write", HELD, False, "held"),
        (OWNER._replace(clients=("globex",)), "read", BILLING, False, "other-client"),
        (Identity("vic", role="viewer"), "view", Resource(), True, "viewer"),
        (Identity("vic", role="viewer"), "request-approve", Resource(), False, NO_PERMIT),
        (Identity("oli", (), ("acme",), "officer"), "view", Resource(), False, "company-wide"),
        (Identity("oli", role="officer"), "recall", BILLING, False, NO_PERMIT),
        (Identity("mdm", role="enroll"), "enroll", Resource(), True, "enrolment"),
        (Identity("mdm", role="enroll"), "report", Resource(), False, NO_PERMIT),
        (Identity("l-1", role="laptop"), "report", Resource(), True, "laptop"),
    ],
)
def test_decision(identity, action, store, permit, rule):
    assert decide(identity, action, store)[:2] == (permit, rule)


@pytest.mark.parametrize(
    ("flag", "rule"),
    [("secret", "secret"), ("poisoned", "poisoning"), ("erased_person", "erased-person")],
)
def test_what_is_found_in_the_text_beats_any_permit(flag, rule):
    for identity in (OWNER, CLERK, Identity("ada", role="admin")):
        assert decide(identity, "write", BILLING, **{flag: True})[:2] == (False, rule)


def test_a_reviewer_cannot_approve_their_own_review():
    officer = Identity("oli", role="officer")
    assert decide(officer, "request-approve").permit
    assert decide(officer, "request-approve", own_review=True).rule == "second-officer"


def test_an_unknown_role_may_do_nothing():
    assert not any(decide(Identity("x", role="root"), action).permit for action in ACTIONS)


def test_every_rule_has_a_reason():
    rules = Path(module.__file__).with_name("rules.cedar").read_text()
    assert {*re.findall(r'@id\("(.+)"\)', rules), NO_PERMIT} == set(REASONS)


def test_deciding_stays_light_and_leaves_cedarpy_importable():
    script = """
import sys
from memcat.policy.decide import Identity, decide
assert decide(Identity("me", role="owner"), "read").permit
assert not {"memcat.model", "dataclasses", "cedarpy"} & set(sys.modules)
import cedarpy
"""
    subprocess.run([sys.executable, "-c", script], check=True)
