"""The steps of `memcat review`: show what is undecided, ask, and carry out the answers."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from memcat.cli import output, plan_summary, prompts, questions
from memcat.cli.erasing import interruption_told, report
from memcat.cli.output import count, say, short_path
from memcat.cli.passage_views import place_of
from memcat.cli.progress import Bar
from memcat.env import Env
from memcat.erasure.review.after_purge import LaterReview, Missing
from memcat.erasure.review.undecided import Answers
from memcat.erasure.target import Target

_STATES = {
    "changed": "was changed or removed since the purge. Check the file, then --keep it",
    "gone": "is gone",
    "unread": "could not be looked for",
}


def review(
    later: LaterReview,
    answers: Answers | None,
    bar: Bar,
    *,
    yes: bool,
    as_json: bool,
    receipt_file: Path | None,
) -> None:
    """Without `answers`, it asks for them if it can."""
    home = later.workspace.env.home
    if answers is None:
        answers = _show_or_ask(later, bar, may_ask=not yes, as_json=as_json)
    if answers is None:
        return
    with bar.shown():
        plan = later.plan(answers)
    with plan:
        if not as_json:
            _print_missing(later.missing(plan), home)
        chosen = [each for each in plan.erasable if each.hit.id in answers.erase]
        plan_summary.warn_of_kept_copies(plan)
        if chosen and not yes:
            prompts.confirm(f"Erase {count(len(chosen), 'passage')}? There is no undo.")
        with interruption_told(plan.job, as_json=as_json), bar.shown():
            receipt = later.carry_out(plan)
    report(plan.job, [receipt], receipt_file, as_json=as_json)


def _show_or_ask(later: LaterReview, bar: Bar, *, may_ask: bool, as_json: bool) -> Answers | None:
    home, latest = later.workspace.env.home, later.review.receipts[-1]
    with bar.shown(), later.plan() as plan:
        targets, missing, problems = plan.undecided, later.missing(plan), plan.read_problems
    if as_json:
        hits = [each.hit for each in targets]
        output.print_json(
            {"receipt": latest, "hits": hits, "missing": missing, "problems": problems}
        )
        output.finish(problems)
        return None
    if targets or missing:
        say(f"Undecided: {count(len(targets) + len(missing), 'passage')}.", "bold")
    else:
        say("No passage awaits a decision.", "bold")
    if targets and may_ask and prompts.has_terminal():
        answers = questions.ask(targets, later.workspace.env)
        if answers.erase or answers.keep:
            return answers
        say("Nothing was decided.")
    else:
        _print_undecided(targets, later.workspace.env)
    _print_missing(missing, home)
    if targets or missing:
        say(f"To decide: memcat review {latest} --erase ID|all")
        say(f"or: memcat review {latest} --keep ID|all --reason TEXT")
    output.print_problems(problems)
    output.finish(problems)
    return None


def _print_undecided(targets: Sequence[Target], env: Env) -> None:
    for group in questions.groups_of(targets, env):
        say()
        say(f"{group.title}:", "bold yellow")
        for hit in (each.hit for each in group.targets):
            say(hit.text, indent=2)
            say(f"{hit.id} · {place_of(hit, '', env.home)}", "dim", 6)
    if targets:
        say()


def _print_missing(missing: Sequence[Missing], home: object) -> None:
    for each in missing:
        path = short_path(each.path, home)
        say(f"The passage {each.id} in {path} {_STATES[each.state]}.", "yellow")
