"""Turns the ids and paths that the user typed into a selector."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from memcat.erasure.recovery.open_requests import open_requests
from memcat.erasure.selector import Selector
from memcat.erasure.selectors.forgetting.choices import Choice, choice_of, saved_choices
from memcat.erasure.selectors.forgetting.conversations import Conversations
from memcat.erasure.selectors.forgetting.passages import Forgotten
from memcat.erasure.statuses import passage_id
from memcat.erasure.target import target
from memcat.model import UsageError
from memcat.passages.markdown import body_start
from memcat.records import FAILURES, Cut
from memcat.workspace import SearchScope, Workspace, discover
from memcat.workspace.contents import Contents, Item, Named, all_passages
from memcat.workspace.ids import conversation_id, is_id


def selector_for(workspace: Workspace, typed: Sequence[str], search_scope: SearchScope) -> Selector:
    """Raises `UsageError` unless every one of them names something."""
    requests = [each.request for each in open_requests(workspace)]
    begun_choices = [c for r in requests if r["kind"] == "passages" for c in saved_choices(r)]
    begun_conversations = {i for r in requests if r["kind"] == "conversations" for i in r["ids"]}
    choices: dict[str, Choice] = {}
    conversations: set[str] = set()
    forks: set[str] = set()
    with discover(workspace, search_scope) as inventory:
        contents = Contents(inventory.sources, workspace.env)
        contents.problems += inventory.problems
        for name in typed:
            # An unfinished run knows the copies of what it has already erased.
            path = str(workspace.env.expand(name).absolute())
            if begun := [each for each in begun_choices if each.is_named_by(name, path)]:
                choices |= {each.id: each for each in begun}
            elif name in begun_conversations:
                conversations.add(name)
            elif not (named := contents.named(name) or _hit_of_find(contents, name)):
                raise contents.unknown(name)
            elif named.item.conversation and not named.passage:
                conversations.add(named.item.id)
                forks.update(_forks_of(named.item))
            else:
                choice = choice_of(named, workspace.env)
                choices[choice.id] = choice
    if conversations and choices:
        step = f"First run: memcat forget {' '.join(sorted(conversations))}"
        raise UsageError("Whole conversations have a plan of their own.", step)
    if unnamed := sorted(forks - conversations):
        reason = (
            f"Nothing was done: the forks {', '.join(unnamed)} read their beginning from a "
            "conversation that you named, and could not be resumed without it."
        )
        step = f"To erase them too, run: memcat forget {' '.join(sorted(conversations | forks))}"
        raise UsageError(reason, step)
    return Conversations(conversations) if conversations else Forgotten([*choices.values()])


def _forks_of(item: Item) -> set[str]:
    names = {fork for record in item.records for fork in record.forks}
    return {conversation_id(item.source.store, name) for name in names}


def _hit_of_find(contents: Contents, typed: str) -> Named | None:
    """`find` digests its hits differently. Those that are a whole passage of a note are known."""
    if not is_id(typed):
        return None
    notes = (item for each in contents.sources for item in contents.items(each) if item.is_note)
    for item in notes:
        with suppress(*FAILURES):  # a note that cannot be read gave `find` no hit either
            source = item.source
            record, text = item.record, item.text()
            if passage_id(target(source, record, text[body_start(text) :].strip(), "")) == typed:
                return Named(item)
            for passage in all_passages(source, record):
                as_hit = target(source, record, passage.text, "", cuts=[Cut("", 0, 0, b"")])
                if passage_id(as_hit) == typed:
                    return Named(item, passage, record)
    return None
