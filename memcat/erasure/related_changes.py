"""What must go with a hit although no search finds it: fragments, reasoning, owned rows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from memcat.erasure.changes import each_change
from memcat.erasure.plan import Plan
from memcat.erasure.target import Target, target
from memcat.model import Problem
from memcat.records import FAILURES, Reach, Source, as_problem


def related_changes(plan: Plan) -> Iterator[Target | Problem]:
    job = plan.job
    by_agent: dict[str, list[Target]] = defaultdict(list)
    for each in plan.targets:
        if each.hit.status == "erase" and not each.obstacle:
            by_agent[each.source.store.agent].append(each)
    for agent in sorted(by_agent.keys() | job.pending.keys()):
        targets = by_agent[agent]
        reached = chain((each.record.conversation for each in targets), job.pending.get(agent, ()))
        conversations = frozenset(filter(None, reached))
        changes = [change for change, _ in each_change(targets)]
        reach = Reach(changes, conversations, job.selector.whole)
        anyone = targets[0].person if targets else 0
        is_one_person = all(each.person == anyone for each in targets)
        people = {} if is_one_person else {t.record.conversation: t.person for t in targets}
        for source in plan.inventory.sources:
            if source.store.agent == agent:
                for item in _related(source, reach):
                    if isinstance(item, Target):
                        item.person = people.get(item.record.conversation, anyone)
                    else:
                        plan.unasked[agent] = set(conversations)
                    yield item


def _related(source: Source, reach: Reach) -> Iterator[Target | Problem]:
    try:
        for item in source.related(reach):
            if isinstance(item, Problem):
                yield item
            else:
                cuts = () if item.delete else item.cuts
                found = target(
                    source, item.record, item.reason, "leftover", cuts=cuts, role="related-change"
                )
                found.obstacle = item.record.obstacle
                yield found
    except FAILURES as error:
        yield as_problem(error, source.store.id)
