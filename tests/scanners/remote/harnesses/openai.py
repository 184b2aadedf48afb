from tests.scanners.remote.contract import Fault
from tests.scanners.remote.harnesses._hosted import Hosted
from tests.scanners.remote.standins.openai import OpenAi, id_of


class OpenAiHarness(Hosted):
    faults = frozenset(Fault) - {Fault.EMPTY_PAGE}  # a page's cursor is its last row

    def seed(self, person, texts):
        server, labels = self.server, {"metadata": {"user_id": person.id}}
        before = set(server.rows)
        store = server.add("vector_stores", name="Documents", **labels)
        for text in texts[::2]:
            server.add_file("note.txt", text, store)
        server.add_chat("agents/sessions", "items", *texts[1::2], **labels)
        self.paths.setdefault(person.id, set()).update(server.rows.keys() - before)

    def rows_of(self, user):
        rows = self.server.rows
        paths = sorted(self.paths[user] & rows.keys())
        return [(rows[path], self.server.contents.get(id_of(path))) for path in paths]


def harness(request):
    with OpenAi() as server:
        store = OpenAiHarness(server, "openai")
        store.paths = {}
        yield store
