from tests.scanners.remote.harnesses._hosted import Hosted
from tests.scanners.remote.standins.zep import Zep


class ZepHarness(Hosted):
    def seed(self, person, texts):
        known = self.server.select("users", user_id=person.id)
        user = known[0] if known else self.server.add("users", user_id=person.id)
        thread = self.server.add("threads", user)
        for text in texts[::2]:
            self.server.say(thread, text)
        for text in texts[1::2]:
            self.server.add("edges", user, fact=text)
        self.server.add("thread-summaries", thread, summary="A chat about orders.")
        self.users[person.id] = user["uuid"]

    def rows_of(self, user_id):
        user = self.users[user_id]
        return [r for r in self.server.rows.values() if user in (r["uuid"], r.get("user_uuid"))]


def harness(request):
    with Zep() as server:
        store = ZepHarness(server, "zep")
        store.users = {}
        yield store
