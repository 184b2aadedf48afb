"""Every command. Each is imported only when it is needed, which keeps start-up short."""

from types import ModuleType

# By job, in the order of the help page.
GROUPS = {
    "Every day": ("demo", "scan", "show", "people", "search", "read", "changes", "forget"),
    "Answer a person's request": ("find", "purge", "review", "verify", "suppressed"),
    "Check and protect": ("audit", "quarantine", "guard", "wall", "watch", "report"),
    "Set the rules": ("client", "store", "policy", "hold", "expire", "log"),
    "List what memcat knows": ("stores", "scanners", "doctor"),
    "Share memory in a team": (
        "serve",
        "recall",
        "remember",
        "token",
        "explain",
        "import",
        "export",
        "run",
    ),
    "Work across a company": ("enroll", "sync", "fleet", "request"),
}
NAMES = tuple(name for names in GROUPS.values() for name in names)


def load(name: str) -> ModuleType:
    match name:
        case "audit":
            from memcat.cli.commands import audit

            return audit
        case "changes":
            from memcat.cli.commands import changes

            return changes
        case "client":
            from memcat.cli.commands import client

            return client
        case "demo":
            from memcat.cli.commands import demo

            return demo
        case "doctor":
            from memcat.cli.commands import doctor

            return doctor
        case "enroll":
            from memcat.cli.commands import enroll

            return enroll
        case "expire":
            from memcat.cli.commands import expire

            return expire
        case "explain":
            from memcat.cli.commands import explain

            return explain
        case "export":
            from memcat.cli.commands import export

            return export
        case "find":
            from memcat.cli.commands import find

            return find
        case "fleet":
            from memcat.cli.commands import fleet

            return fleet
        case "forget":
            from memcat.cli.commands import forget

            return forget
        case "guard":
            from memcat.cli.commands import guard

            return guard
        case "hold":
            from memcat.cli.commands import hold

            return hold
        case "import":
            from memcat.cli.commands import import_

            return import_
        case "log":
            from memcat.cli.commands import log

            return log
        case "people":
            from memcat.cli.commands import people

            return people
        case "policy":
            from memcat.cli.commands import policy

            return policy
        case "purge":
            from memcat.cli.commands import purge

            return purge
        case "quarantine":
            from memcat.cli.commands import quarantine

            return quarantine
        case "read":
            from memcat.cli.commands import read

            return read
        case "recall":
            from memcat.cli.commands import recall

            return recall
        case "remember":
            from memcat.cli.commands import remember

            return remember
        case "report":
            from memcat.cli.commands import report

            return report
        case "request":
            from memcat.cli.commands import request

            return request
        case "review":
            from memcat.cli.commands import review

            return review
        case "run":
            from memcat.cli.commands import run

            return run
        case "scan":
            from memcat.cli.commands import scan

            return scan
        case "scanners":
            from memcat.cli.commands import scanners

            return scanners
        case "search":
            from memcat.cli.commands import search

            return search
        case "serve":
            from memcat.cli.commands import serve

            return serve
        case "show":
            from memcat.cli.commands import show

            return show
        case "store":
            from memcat.cli.commands import store

            return store
        case "stores":
            from memcat.cli.commands import stores

            return stores
        case "suppressed":
            from memcat.cli.commands import suppressed

            return suppressed
        case "sync":
            from memcat.cli.commands import sync

            return sync
        case "token":
            from memcat.cli.commands import token

            return token
        case "verify":
            from memcat.cli.commands import verify

            return verify
        case "wall":
            from memcat.cli.commands import wall

            return wall
        case "watch":
            from memcat.cli.commands import watch

            return watch
    raise KeyError(name)
