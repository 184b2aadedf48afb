"""Like sdks.py, for CrewAI's memory and a flow's state, in their default folder."""

import json
import sys

from crewai.flow.persistence.sqlite import SQLiteFlowPersistence
from crewai.memory.storage.lancedb_storage import LanceDBStorage
from crewai.memory.types import MemoryRecord

VECTOR = [1.0, 0.5, 0.25, 0.125]


def use(chats):
    storage, flows, found = LanceDBStorage(compact_every=0), SQLiteFlowPersistence(), {}
    for user, texts in chats.items():
        for text in texts:
            storage.save([MemoryRecord(content=text, scope=f"/users/{user}", embedding=VECTOR)])
        if texts:
            flows.save_state(f"flow{len(user)}", "ask", {"user_id": user, "said": texts})
    recalled = [record for record, _ in storage.search(VECTOR, "/users", limit=100)]
    for user in chats:
        state = flows.load_state(f"flow{len(user)}") or {}
        own = [record.content for record in recalled if record.scope == f"/users/{user}"]
        found[user] = own + state.get("said", [])
    return {"crewai": found}


if __name__ == "__main__":
    _, chats = json.loads(sys.stdin.readline())
    print(json.dumps(use(chats)), flush=True)
    sys.stdin.readline()
    print(json.dumps(use(dict.fromkeys(chats, ()))), flush=True)
