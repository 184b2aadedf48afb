"""What a machine's findings mean. Machines send only their codes."""

from __future__ import annotations

from typing import NamedTuple


class Advice(NamedTuple):
    meaning: str
    next_step: str


_BY_CHECK = {
    "poisoning": Advice(
        "A note or instruction file holds text that tries to steer the agent against its user. "
        "The agent may obey it in each later conversation.",
        "Unless the owner wrote it, they should take it out with `memcat quarantine ID`.",
    ),
    "skill": Advice(
        "A skill or its script does something dangerous when the agent uses it.",
        "Ask the owner where it came from. They take it out with `memcat quarantine ID`.",
    ),
    "secret": Advice(
        "An agent has kept what looks like a key or a password, and may repeat it.",
        "Have the key replaced first. Then the owner removes the copy, as `memcat audit` advises.",
    ),
    "cross-client": Advice(
        "Material of one client lies where an agent reads it while working for another.",
        "Ask the owner to move it to that client's project, or to erase it.",
    ),
    "exposure": Advice(
        "The store can be reached by someone other than its owner.",
        "Ask the owner to follow the advice of `memcat audit`.",
    ),
}
_BY_RULE = {
    "hold-expires": Advice(
        "A legal hold covers this store, but its agent deletes old conversations by itself.",
        "Ask the owner to run `memcat hold stop-cleanup`, or have the agent's retention raised.",
    ),
    "readable-by-others": Advice(
        "Other accounts on the machine can read this store.",
        "Ask the owner to make its files private.",
    ),
    "writable-by-others": Advice(
        "Other accounts on the machine can change this store, and so instruct its agent.",
        "Ask the owner to make its files private.",
    ),
    "synced-folder": Advice(
        "The store lies in a folder that is copied to a cloud service, which no erasure reaches.",
        "Ask the owner to move it, or to leave it out of that copying.",
    ),
    "git-repository": Advice(
        "The store lies in a git repository, so a commit may spread what the agent remembered.",
        "Ask the owner to keep it out of git, and to check what was pushed.",
    ),
}
_UNKNOWN = Advice("A newer memcat reported this.", "Ask the owner what `memcat audit` says.")


def advice(check: str, rule: str) -> Advice:
    return _BY_RULE.get(rule) or _BY_CHECK.get(check, _UNKNOWN)
