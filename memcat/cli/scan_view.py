"""The result of a scan, for the terminal: the stores, and then what deserves attention."""

from __future__ import annotations

from collections.abc import Iterator

from memcat.cli.output import count, print_gaps, print_problems, say
from memcat.cli.store_views import print_stores
from memcat.model import Store
from memcat.sources.scanner import load_scanners
from memcat.workspace import Scan, Workspace


def print_scan(scan: Scan, workspace: Workspace, *, is_first: bool) -> None:
    if scan.stores:
        print_stores(scan.stores, scan.home, () if is_first else scan.new)
        say()
        agents = count(len({store.agent for store in scan.stores}), "agent")
        new = f"; {len(scan.new)} new (+)" if scan.new and not is_first else ""
        say(f"{count(len(scan.stores), 'store')} of {agents} in {scan.home}{new}.")
    else:
        _print_where_it_looked(workspace)
    if any(store.pools_projects for store in scan.stores):
        say("A pooled store keeps what was learnt in several projects in one place.", "dim")
    for store in scan.gone:
        say(f"Gone: {store.id} {store.location}", "yellow")
    for store in scan.stores:
        for note in store.notes:
            say(f"{store.id}: {note}", "yellow")
    print_gaps(scan.skipped)
    print_problems(scan.problems)
    if scan.stores:
        say()
        say("Worth a look:", "bold")
        for why, command in _attention(scan.stores):
            say(why, indent=2)
            say(f"memcat {command}", "cyan", 4)


def _attention(stores: list[Store]) -> Iterator[tuple[str, str]]:
    pools = [s for s in stores if s.pools_projects and "memory" in s.kinds and len(s.projects) > 1]
    if pool := max(pools, key=lambda each: (len(each.clients), len(each.projects)), default=None):
        mixed = count(len(pool.projects), "project")
        if len(pool.clients) > 1:
            mixed = count(len(pool.clients), "client")
        yield (
            f"Notes from {mixed} are pooled, so each can turn up in the others.",
            f"show {pool.id}",
        )
    yield "Who the agents know about:", "people"
    yield "Secrets and poisoned notes, which a scan does not look for:", "audit"


def _print_where_it_looked(workspace: Workspace) -> None:
    env = workspace.env
    scanners = [each for each in load_scanners()[0].values() if each.automatic]
    say(f"No store was found in {env.home}.", "bold")
    titles = ", ".join(sorted({each.title for each in scanners if each.title}, key=str.lower))
    say(f"memcat looked in the usual folders of: {titles}.")
    say()
    say("For projects in unusual places: memcat scan --crawl DIR")
    say("For a folder or database of your own: memcat store add --help")
    say("To try it on a made-up home: memcat demo")
