from tests.scanners.remote.harnesses._hosted import Hosted
from tests.scanners.remote.standins.anthropic import Anthropic


class AnthropicHarness(Hosted):
    def seed(self, person, texts):
        server, labels = self.server, {"user_id": person.id}
        store = server.add_store("Notes", labels)
        for text in texts[::2]:
            server.add_memory(store, text)
        for text in texts[1::2]:
            server.add_session(text, metadata=labels)

    def rows_of(self, user):
        server = self.server
        rows = [*server.stores.values(), *server.sessions.values()]
        own = {row["id"]: row for row in rows if row["metadata"]["user_id"] == user}
        inner = [*server.memories.values(), *server.versions.values()]
        return [
            *own.values(),
            *(row for row in inner if row["memory_store_id"] in own),
            *(event for each in own for event in server.events.get(each, ())),
        ]


def harness(request):
    with Anthropic() as server:
        yield AnthropicHarness(server, "anthropic")
