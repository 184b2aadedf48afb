"""What the harnesses of the vendors' stand-ins share."""

import copy
import socket

from tests.scanners.remote.contract import DELETES_THAT_WORK, FEW, KEY, SHORT_PAGE, Fault, Harness
from tests.scanners.remote.standins.server import Refusal

FAST = {"requests_per_second": 2000, "wait_seconds": 20}


class Hosted(Harness):
    several_pages = FEW

    def __init__(self, server, type_, **options):
        self.server, server.longest_page = server, SHORT_PAGE
        self.entry = {"type": type_, "endpoint_url": server.url, **FAST}
        self.entry |= options or {"api_key_env": "VENDOR_KEY"}
        self.variables = {"VENDOR_KEY": KEY}
        self.throttled = False

    def held(self, person):
        return copy.deepcopy(self.rows_of(person.id))

    def arm(self, fault):
        if fault is Fault.EMPTY_PAGE:
            self.server.empty_pages = 2
        elif fault is Fault.THROTTLE:
            self.server.before = self.throttle_once
        elif fault is Fault.HALF_WAY:
            self.server.deletes_left = DELETES_THAT_WORK
        elif fault is Fault.BAD_KEY:
            self.variables["VENDOR_KEY"] = f"revoked-{KEY}"
        else:
            # Bound but not listening: it refuses connections, and nothing else can take the port.
            self.closed = socket.socket()
            self.closed.bind(("127.0.0.1", 0))
            self.entry["endpoint_url"] = f"http://127.0.0.1:{self.closed.getsockname()[1]}"

    def throttle_once(self, request):
        if len(self.server.requests) > 3 and not self.throttled:
            self.throttled = True
            raise Refusal(429, headers={"Retry-After": "0"})

    def fired(self, fault):
        return self.throttled if fault is Fault.THROTTLE else self.server.empty_pages_served > 0

    def mend(self):
        self.server.deletes_left = None
