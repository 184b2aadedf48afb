from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from memcat.cli import options, output
from memcat.model import UsageError

if TYPE_CHECKING:
    from memcat.policy.setting import Conditions
    from memcat.workspace import Workspace

app = Typer(help="Set retention and other policy fields.", no_args_is_help=True)

Field = Annotated[
    str,
    Argument(
        help="retention, owner, purpose, recipients, readers, writers, refuse-poisoning, "
        "refuse-secret or crawl."
    ),
]
Store = Annotated[str | None, Option("--store", metavar="ID", help="Only for this store.")]
Agent = Annotated[str | None, Option("--agent", metavar="NAME", help="Only for this agent.")]
Client = Annotated[str | None, Option("--client", metavar="NAME", help="Only for this client.")]
Project = Annotated[str | None, Option("--project", metavar="PATH", help="Only for this project.")]
Scope = Annotated[str | None, Option("--scope", metavar="SCOPE", help="Such as project or user.")]
Kind = Annotated[str | None, Option("--kind", metavar="KIND", help="Such as transcript or memory.")]


@app.command("set")
def set_(
    field: Field,
    values: Annotated[list[str], Argument(metavar="VALUE...", help="Such as 90d.")],
    store: Store = None,
    agent: Agent = None,
    client: Client = None,
    project: Project = None,
    scope: Scope = None,
    kind: Kind = None,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Set a field in the policy file, which keeps its comments.

    \b
    memcat policy set retention 90d --kind transcript
    memcat policy set owner privacy@example.com --client acme
    memcat policy set refuse-poisoning high
    """
    from memcat.policy.loading import PolicyReader
    from memcat.policy.setting import conditions_of, described, overriding, set_field

    workspace = _open(config, data_dir, home)
    path = workspace.config.path
    match = _match(workspace, store, agent, client, project, scope, kind)
    _require_known(workspace, match)
    if field == "crawl":
        values = [_folder(workspace, value) for value in values]
    set_field(path, field, values, match)
    if as_json:
        output.print_json({"field": field, "values": values, "match": match, "config": path})
        return
    output.say(f"Set {field} to {' '.join(values)} for {described(match)} (in {path}).")
    for rule in overriding(PolicyReader(path).policy_file(), field, match):
        output.say(f"A later rule still decides for {described(conditions_of(rule.match))}.")
    if field == "retention":
        output.say("Nothing was erased. `memcat expire` shows what is past its time.")


@app.command()
def unset(
    field: Field,
    store: Store = None,
    agent: Agent = None,
    client: Client = None,
    project: Project = None,
    scope: Scope = None,
    kind: Kind = None,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Remove a field. Give the options that it was set with."""
    from memcat.policy.setting import described, unset_field

    workspace = _open(config, data_dir, home)
    path = workspace.config.path
    match = _match(workspace, store, agent, client, project, scope, kind)
    unset_field(path, field, match)
    if as_json:
        output.print_json({"field": field, "values": [], "match": match, "config": path})
    else:
        output.say(f"Removed {field} for {described(match)} (in {path}).")


@app.command()
def show(
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """List the fields that are set. Of two that apply, the later one wins."""
    from memcat.policy.setting import REFUSAL_FIELDS, RULE_FIELDS, conditions_of, described

    policy = options.open_workspace(config, data_dir, home).config
    settings = [
        (name, value, conditions_of(rule.match))
        for rule in policy.file.policies
        for name, value in asdict(rule).items()
        if name in RULE_FIELDS and value is not None
    ]
    settings += [
        (name, getattr(policy.file.refuse, key), {}) for name, key in REFUSAL_FIELDS.items()
    ]
    if policy.file.crawl:
        settings.append(("crawl", policy.file.crawl, {}))
    rows = [(name, [v] if isinstance(v, str) else v, match) for name, v, match in settings]
    if as_json:
        listed = [{"field": name, "values": values, "match": match} for name, values, match in rows]
        output.print_json({"settings": listed, "config": policy.path})
    else:
        shown = ((name, ", ".join(values), described(match)) for name, values, match in rows)
        output.table(("Field", "Value", "For"), shown)


def _open(config: Path | None, data_dir: Path | None, home: Path | None) -> Workspace:
    from memcat.workspace import Workspace

    workspace = Workspace.open(config, data_dir, home, config_may_be_new=True)
    workspace.database.refuse_if_lost()
    return workspace


def _match(
    workspace: Workspace,
    store: str | None,
    agent: str | None,
    client: str | None,
    project: str | None,
    scope: str | None,
    kind: str | None,
) -> Conditions:
    from memcat.workspace import SearchScope, discover, find_stores

    rules, entries = workspace.config.file.policies, workspace.config.stores
    if store and store not in {*(r.match.store for r in rules), *(e.name for e in entries)}:
        with discover(workspace, SearchScope(local=True)) as inventory:
            found = find_stores(store, inventory.stores)
        if len(found) > 1:
            step = "Give one id from `memcat scan`, or use --agent or --project."
            raise UsageError(f"{store!r} names {len(found)} stores.", step)
        store = found[0].id
    if project is not None:
        project = _folder(workspace, project)
    given = {"store": store, "agent": agent, "client": client, "project": project}
    given |= {"scope": scope, "kind": kind}
    return {name: value for name, value in given.items() if value is not None}


def _require_known(workspace: Workspace, match: Conditions) -> None:
    """A rule for a misspelt name would apply to nothing, in silence."""
    from memcat.sources.scanner import load_scanners
    from memcat.workspace import SearchScope, discover

    if "client" in match:
        workspace.config.require_client(match["client"])
    agent, known = match.get("agent"), list(load_scanners()[0])
    if agent and agent not in known:
        with discover(workspace, SearchScope(local=True)) as inventory:
            known += (store.agent for store in inventory.stores)
        if agent not in known:
            step = f"Choose from {', '.join(sorted(set(known)))}."
            raise UsageError(f"There is no agent {agent!r}.", step)


def _folder(workspace: Workspace, typed: str) -> str:
    from memcat.workspace.search_scope import project_path

    return output.short_path(project_path(workspace.env, typed), workspace.env.home)
