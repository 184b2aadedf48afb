"""Jotter is a made-up agent that keeps notes, chats and a database in ~/.jotter."""

from memcat.plugin import Files, FolderSource, Scanner, Store, Table

TABLES = {
    "facts": Table("memory", title="about"),
    "api_keys": Table(skip=True),
}
RULES = [
    Files("token.json", skip=True),
    Files("notes", "memory"),
    Files("chats/*.jsonl", "transcript", fixed=("cwd",)),
    Files("snapshots", editing="whole"),
    Files("jotter.db*", tables=TABLES),
]


class Jotter(Scanner):
    title = "Jotter"
    evidence = "published format"

    def discover(self, env, entry):
        root = env.variable("JOTTER_HOME") or env.home / ".jotter"
        if root.exists():
            yield FolderSource(Store("jotter", str(root), "pooled"), env, root, RULES)
