"""A plan as a file, for a person to review before `purge --plan` applies it."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

from memcat.catalog.private import write_private
from memcat.erasure.plan import Job, Plan
from memcat.erasure.review.decisions import Review, passage_key
from memcat.erasure.review.earlier_rules import RULES, EarlierPassages, Listed
from memcat.erasure.review.kept_passages import is_snapshot
from memcat.erasure.selectors.person.selector import People
from memcat.erasure.target import Target
from memcat.formats.typed import read_typed_file
from memcat.model import Extent, UsageError, timestamp, to_json
from memcat.subject.person import Person
from memcat.workspace import SearchScope, Workspace

FORMAT = "memcat-plan/1"
_HOW = (
    'To keep a hit, set its "keep" to true and give a "reason". To erase a possible one, set its '
    '"keep" to false. To erase all of a shared sentence, set its "whole" to true. Hits with the '
    'same "goes_with" are in a snapshot or git history that can only go whole. Then run: '
    "memcat purge --plan FILE. This file names the person, so delete it afterwards."
)
_ONLY_POSSIBLE = "It is only a possible hit."
_AGAIN = "Make one with `memcat purge --subject … --dry-run --plan FILE`."


def write_plan(path: Path, plan: Plan) -> None:
    job, selector = plan.job, plan.job.selector
    if not selector.people:
        raise UsageError("Only a person's plan can be reviewed.", "Give --subject with --plan.")
    document = {
        "format": FORMAT,
        "rules": RULES,
        "how": _HOW,
        "created": timestamp(),
        "home": str(job.workspace.env.home),
        "people": [person.saved() | {"reference": person.reference} for person in selector.people],
        **selector.options(),
        "narrowing": asdict(job.search_scope),
        "hits": [_line(each) for each in plan.targets],
    }
    if path.suffix in (".yaml", ".yml"):
        import yaml

        text = yaml.safe_dump(to_json(document), allow_unicode=True, sort_keys=False, width=100)
    else:
        text = json.dumps(to_json(document), indent=2, ensure_ascii=False) + "\n"
    try:
        write_private(path, text.encode())
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}.", "Name another.") from None


def read_plan(
    path: Path, workspace: Workspace, named: list[Person], search_scope: SearchScope
) -> Job:
    """Subjects and limits may be given again, but must be the plan's."""
    document = _parse(path)
    try:
        if document["format"] != FORMAT or document["extent"] not in get_args(Extent):
            raise ValueError
        people = [
            Person.parse(each["subjects"], each["exclude"], each["ids"], each["reference"])
            for each in document["people"]
        ]
        follow = bool(document.get("follow", True))
        selector = People(people, document["extent"], bool(document["include_possible"]), follow)
        review = _review(path, document["hits"], workspace)
        job = Job(workspace, selector, SearchScope.restored(document["narrowing"]), review)
        job.answers.erase = {str(hit["id"]) for hit in document["hits"] if _is_whole(path, hit)}
        if document.get("rules") != RULES:
            job.earlier = EarlierPassages(selector, [_listed(h, review) for h in document["hits"]])
        home = document["home"]
    except (KeyError, TypeError, ValueError, AttributeError):
        raise UsageError(f"{path} is not a plan, or has lost a field.", _AGAIN) from None
    if home != str(workspace.env.home):
        raise UsageError(f"{path} was made for the home {home}.", "Give the same --home again.")
    is_same = all(any(a.covers(b) and b.covers(a) for b in people) for a in named)
    if not is_same or search_scope not in (SearchScope(), job.search_scope):
        raise UsageError(f"{path} was made with other options.", "Give --plan alone.")
    return job


def _line(target: Target) -> dict[str, Any]:
    hit = target.hit
    is_kept = hit.status in ("kept", "possible")
    reason = _ONLY_POSSIBLE if hit.status == "possible" else hit.reason * is_kept
    facts = {
        name: value for name, value in to_json(hit).items() if name not in ("status", "reason")
    }
    whole = {"whole": False} if hit.shared else {}
    together = {"goes_with": hit.path} if is_snapshot(target) else {}
    return {"id": hit.id, "keep": is_kept, "reason": reason} | whole | together | facts


def _listed(hit: dict[str, Any], review: Review) -> Listed:
    return Listed.decided(str(hit["id"]), str(hit["text"]), bool(hit["shared"]), review)


def _is_whole(path: Path, hit: dict[str, Any]) -> bool:
    whole = hit.get("whole", False)
    if not isinstance(whole, bool) or (whole and hit["keep"]):
        step = 'Set it to true or false, and to true only where "keep" is false.'
        raise UsageError(f'{path}: "whole" of hit {hit["id"]} cannot be followed.', step)
    return whole


def _parse(path: Path) -> Any:
    import yaml

    text = read_typed_file(path, "plan")
    try:
        return yaml.safe_load(text) if path.suffix in (".yaml", ".yml") else json.loads(text)
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}, line {error.lineno}: {error.msg}.", "Correct it.") from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f", line {mark.line + 1}" if mark else ""
        raise UsageError(f"{path}{where} cannot be parsed.", "Correct it.") from None


def _review(path: Path, hits: list[dict[str, Any]], workspace: Workspace) -> Review:
    review = Review()
    for hit in hits:
        keep, reason = hit["keep"], str(hit.get("reason") or "").strip()
        # A mark in the wrong field must never read as leave to erase.
        keep = keep or "keep" in (hit.get("action"), hit.get("decision"), hit.get("status"))
        if not isinstance(keep, bool):
            raise UsageError(
                f'{path}: "keep" of hit {hit["id"]} is not true or false.', "Correct it."
            )
        if keep and not reason:
            raise UsageError(
                f"{path}: hit {hit['id']} is kept without a reason.", 'Fill in "reason".'
            )
        if not keep and reason not in ("", _ONLY_POSSIBLE):
            step = 'Set "keep" to true, or empty the reason.'
            raise UsageError(f"{path}: hit {hit['id']} has a reason, but is not kept.", step)
        if not keep:
            review.approved.add(str(hit["id"]))
        elif reason != _ONLY_POSSIBLE or hit["certainty"] != "possible":
            review.kept[str(hit["id"])] = reason
            key = passage_key(hit["store"], hit["text"], workspace.vault.fingerprint)
            review.kept_passages[key] = (review.kept_passages.get(key, (0, ""))[0] + 1, reason)
    return review
