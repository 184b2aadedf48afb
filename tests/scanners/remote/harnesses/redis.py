"""The real Redis, as a user with a password."""

import json
import time
from itertools import count

from tests.scanners.remote.contract import KEY, Fault, Harness
from tests.support import servers


class RedisServer(Harness):
    faults = frozenset({Fault.HALF_WAY, Fault.DOWN, Fault.BAD_KEY})

    def __init__(self, server):
        self.client, self.numbers = server.client(), count()
        self.allow("on", f">{KEY}", "+@all", "~*")
        url = f"redis://app@{server.address}"
        self.entry = {"type": "redis", "url": url, "password_env": "REDIS_PASSWORD"}
        self.variables = {"REDIS_PASSWORD": KEY}

    def allow(self, *rules):
        self.client.execute_command("ACL", "SETUSER", "app", *rules)

    def seed(self, person, texts):
        for text in texts:
            value = json.dumps({"text": text, "created_at": time.time()})
            self.client.set(f"memory:{person.id}:{next(self.numbers)}", value)

    def held(self, person):
        return sorted(map(self.client.get, self.client.keys(f"memory:{person.id}:*")))

    def arm(self, fault):
        if fault is Fault.DOWN:
            self.entry["url"] = f"redis://127.0.0.1:{servers.free_ports(1)[0]}"
        elif fault is Fault.BAD_KEY:
            self.variables = {"REDIS_PASSWORD": f"{KEY}-old"}
        else:
            self.allow("resetkeys", "%R~*", "%W~*[0-4]")

    def mend(self):
        self.allow("allkeys")


def harness(request):
    with servers.redis() as server:
        yield RedisServer(server)
