"""Purges, holds, reviews and an agent's writes in any order, against a model of what may go."""

import json
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from memcat.catalog.holds import Hold
from memcat.env import Env
from memcat.erasure.plan import Job, Progress
from memcat.erasure.purge import carry_out, decide_anew, plan_purge
from memcat.erasure.review.after_purge import LaterReview
from memcat.erasure.review.approval import Approval
from memcat.erasure.selectors.person.selector import People
from memcat.model import UsageError
from memcat.subject.person import Person
from memcat.workspace import Workspace
from tests.end_to_end.laptop.home import Claude, lines, write

ADDRESSES = {"Inès Bäcker": "ines.baecker@example.com", "Pavel Novák": "pavel.novak@example.com"}
FILES = ("memory/a.md", "memory/b.md", "chat.jsonl")
people, files = st.sampled_from(sorted(ADDRESSES)), st.sampled_from(FILES)
remarks = st.tuples(people, st.booleans(), files)
decisions = st.lists(st.sampled_from(["erase", "keep", "leave"]), min_size=3, max_size=3)


@dataclass(frozen=True)
class Fact:
    """One line that an agent wrote. Its word stands nowhere else, and goes when the line does."""

    word: str
    person: str
    is_certain: bool

    @property
    def text(self):
        if self.is_certain:
            return f"{self.person} likes {self.word}."
        elsewhere = ADDRESSES[self.person].replace("example.com", "elsewhere.example")
        return f"The {self.word} bounces for {elsewhere} today."


@dataclass
class Waiting:
    """A plan that has had its yes, and has yet to get the lock."""

    plan: object
    person: str
    shown: set
    keeping: set
    later: LaterReview | None = None


class Laptop(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp()).resolve()
        self.folder = Claude(self.root / "home").folder("app")
        self.folder.mkdir(parents=True)
        write(self.root / "catalog.yaml", "version: 1")
        self.ours, self.lawyers = self.workspace(), self.workspace()  # as two processes would
        self.facts, self.present, self.kept = {}, set(), set()
        self.kept_too_late = set()
        self.holds, self.receipts, self.waiting = {}, {}, []

    def teardown(self):
        for each in self.waiting:
            each.plan.inventory.close()
        shutil.rmtree(self.root)

    def workspace(self):
        home = self.root / "home"
        return Workspace.open(
            self.root / "catalog.yaml", self.root / "data", home, caller=Env(home)
        )

    def facts_in(self, texts):
        return {self.facts[word] for text in texts for word in re.findall(r"zq[a-z]+qz", text)}

    def on_disk(self):
        paths = (self.folder / name for name in FILES)
        return self.facts_in(path.read_text() for path in paths if path.exists())

    @initialize(first=st.lists(remarks, min_size=3, max_size=6), person=people, choices=decisions)
    def start(self, first, person, choices):
        for remark in first:
            self.agent_writes(remark, at_the_top=False)
        self.plan_a_purge(person, choices)

    @rule(remark=remarks, at_the_top=st.booleans())
    def agent_writes(self, remark, at_the_top):
        person, is_certain, name = remark
        letters = "".join(chr(ord("a") + int(digit)) for digit in str(len(self.facts)))
        fact = Fact(f"zq{letters}qz", person, is_certain)
        line = f"- {fact.text}\n"
        if name.endswith(".jsonl"):
            line = lines({"type": "user", "message": {"content": fact.text}})
        path = self.folder / name
        old = path.read_text() if path.exists() else ""
        write(path, line + old if at_the_top else old + line)
        self.facts[fact.word] = fact
        self.present.add(fact)

    @precondition(lambda self: not self.holds)
    @rule(person=people)
    def hold(self, person):
        self.holds[person] = self.lawyers.holds.add(Hold("subject", "Case", subjects=[person]))

    @precondition(lambda self: self.holds)
    @rule()
    def release(self):
        self.lawyers.holds.release(self.holds.popitem()[1].id)

    @precondition(lambda self: len(self.waiting) < 2)
    @rule(person=people, choices=decisions)
    def plan_a_purge(self, person, choices):
        job = Job(self.ours, People([Person.parse([person, ADDRESSES[person]])]))
        plan = plan_purge(job)
        erase, keep = chosen(plan.undecided, choices)
        job.answers.erase.update(erase)
        job.answers.keep.update(dict.fromkeys(keep, "Not them"))
        decide_anew(plan)
        job.approval = Approval(plan.targets)
        self.wait(plan, person)

    @precondition(lambda self: self.receipts and len(self.waiting) < 2)
    @rule(pick=st.integers(0, 1), choices=decisions)
    def plan_a_review(self, pick, choices):
        person = sorted(self.receipts)[pick % len(self.receipts)]
        later = LaterReview.of(self.receipts[person], self.ours, Progress())
        with later.plan() as listing:
            erase, keep = chosen(listing.undecided, choices)
        if erase or keep:
            self.wait(later.plan(later.answers(erase, keep, "Not them")), person, later)

    def wait(self, plan, person, later=None):
        shown = self.facts_in(each.hit.text for each in plan.erasable)
        keeping = self.facts_in(hit.text for hit in plan.kept)
        self.waiting.append(Waiting(plan, person, shown, keeping, later))

    @precondition(lambda self: self.waiting)
    @rule(pick=st.integers(0, 1))
    def apply(self, pick):
        turn = self.waiting.pop(pick % len(self.waiting))
        with turn.plan as plan:
            try:
                receipt = turn.later.carry_out(plan) if turn.later else carry_out(plan).receipts[0]
            except UsageError as refusal:
                assert turn.later and "Nothing was erased" in refusal.message
                return
        left = self.on_disk()
        gone, self.present = self.present - left, left
        self.kept |= turn.keeping & left

        assert gone <= turn.shown
        assert not gone & (self.kept | turn.keeping)
        assert not {fact.person for fact in gone} & self.holds.keys()
        self.check_receipt(receipt, turn, gone)
        self.receipts[turn.person] = receipt

    def check_receipt(self, receipt, turn, gone):
        totals, told = receipt["totals"], json.dumps(receipt["totals"])
        own = {fact for fact in self.present if fact.person == turn.person}
        assert totals["erased"] - totals["erased_earlier"] == len(gone), told
        assert totals["kept"] == len(receipt["kept"]), told
        # Receipts still list a kept passage that another purge took before the keep was saved.
        if turn.keeping - self.present:
            self.kept_too_late.add(turn.person)
        if turn.person not in self.kept_too_late:
            assert totals["kept"] == len(own & self.kept), told
        if receipt["status"] == "complete" and not turn.later:
            assert not any(fact.is_certain for fact in own)
            assert totals["remaining"] == 0

    @invariant()
    def only_a_purge_takes_anything(self):
        assert self.on_disk() == self.present


def chosen(undecided, choices):
    pairs = list(zip(undecided, choices, strict=False))
    return [[t.hit.id for t, choice in pairs if choice == wanted] for wanted in ("erase", "keep")]


TestInterleaving = Laptop.TestCase
TestInterleaving.settings = settings(
    max_examples=20, stateful_step_count=16, phases=[Phase.generate]
)
