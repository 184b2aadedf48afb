"""The made-up people in the real agents' conversations. Renée asks to go; Kwame stays."""

from tests.support.rig.sandbox import HOME
from tests.support.traces import needles_in, traces

ACME, GLOBEX = f"{HOME}/work/acme", f"{HOME}/work/globex"
NAME, ADDRESS = "Renée Dvořák", "renee.dvorak@example.com"
SUBJECT = ("--subject", NAME, "--subject", ADDRESS)
HER_FACT = f"{NAME} ({ADDRESS}) contests the March invoice."
HIS_FACT = "Kwame Adjei approves all refunds."
CUSTOMERS = f"name,email,state\n{NAME},{ADDRESS},late\nKwame Adjei,kwame@example.org,paid\n"
TABLE = f"{ACME}/customers.csv"
ANSWER = f"I saved a note on {NAME}. The ledger closes on Friday."
HER_TRACES = (
    "Renée",
    "renee",
    "Dvořák",
    "dvorak",
    "dvo__k",
    "contests the March",
    "parental leave",
)


def purge(sandbox, expect=0):
    return sandbox.memcat("purge", *SUBJECT, "--yes", "--json", expect=expect).json


def her_traces(sandbox, needles=HER_TRACES):
    """In all of the machine but the user's own projects, so in memcat's files too."""
    return traces(sandbox.root, *needles, skip=["dev/work", "tmp/node-compile-cache", "tmp/.bun-*"])


def heard_of_her(model):
    return needles_in(model.heard(), *HER_TRACES)


def name_clients(sandbox):
    for name, project in (("acme", ACME), ("globex", GLOBEX)):
        sandbox.path(project).mkdir(parents=True, exist_ok=True)
        sandbox.memcat("client", "add", name, project)


def make_project(sandbox):
    sandbox.write(TABLE, CUSTOMERS)
    sandbox.run("git", "init", "--quiet", cwd=ACME)
    author = ("-c", "user.name=dev", "-c", "user.email=dev@example.org")
    sandbox.run("git", *author, "commit", "--allow-empty", "-m", "Start", cwd=ACME)


def purge_and_resume(sandbox, model, agent, *resume, calls=()):
    assert her_traces(sandbox)
    assert purge(sandbox)["status"] == "complete"
    assert her_traces(sandbox) == []
    assert sandbox.read(TABLE) == CUSTOMERS

    model.requests.clear()
    model.on("Where were we", *calls, "At the refunds.")
    assert "At the refunds." in agent.ask("Where were we?", *resume, cwd=ACME).out
    assert model.refusals == []
    assert heard_of_her(model) == []
    for kept in (HIS_FACT, "kwame@example.org,paid", "The ledger closes on Friday."):
        assert kept in model.heard()
