"""How the agents name a project's folder and a conversation."""

import re

CONVERSATION_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
LONGEST_SLUG = 200  # past it, Claude Code adds a hash


def project_slug(path: str) -> str:
    """Claude Code's name for a project's folder, without the hash that a long one gets.

    Each UTF-16 unit outside A-Za-z0-9 becomes a dash, so it cannot be reversed.
    """
    dashed = re.sub(r"[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", path)
    return dashed[:LONGEST_SLUG]
