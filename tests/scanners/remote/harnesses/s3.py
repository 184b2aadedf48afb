"""A versioned bucket on the real SeaweedFS, behind a proxy that adds the faults."""

from itertools import count

from tests.scanners.databases.proxies import http_proxy, s3_error
from tests.scanners.remote.contract import DELETES_THAT_WORK, FEW, KEY, Fault, Harness
from tests.support import servers

EMPTY_PAGE = (
    "<ListVersionsResult><IsTruncated>true</IsTruncated>"
    "<NextKeyMarker>memory/0</NextKeyMarker></ListVersionsResult>"
)


class Bucket(Harness):
    several_pages = FEW  # the second follows the empty one

    def __init__(self, server):
        self.client, self.bucket = server.client(), server.bucket(versioned=True)
        self.entry = {"type": "s3", "url": f"s3://{self.bucket}/memory/"}
        self.variables = server.variables
        self.armed, self.met, self.numbers, self.deletes = set(), set(), count(), count()

    def seed(self, person, texts):
        for text in texts:
            key = f"memory/{person.id}/{next(self.numbers)}.md"
            self.client.put_object(Bucket=self.bucket, Key=key, Body=text.encode())

    def held(self, person):
        page = self.client.list_object_versions(Bucket=self.bucket, Prefix=f"memory/{person.id}/")
        entries = [*page.get("Versions", ()), *page.get("DeleteMarkers", ())]
        return [(entry["Key"], entry["VersionId"]) for entry in entries]

    def arm(self, fault):
        self.armed.add(fault)
        if fault is Fault.DOWN:
            self.entry["endpoint_url"] = f"http://127.0.0.1:{servers.free_ports(1)[0]}"
        if fault is Fault.BAD_KEY:
            self.variables = {**self.variables, "AWS_SECRET_ACCESS_KEY": KEY}

    def fired(self, fault):
        return fault in self.met

    def mend(self):
        self.armed.remove(Fault.HALF_WAY)

    def intercept(self, request):
        is_first_page = "versions" in request.path and "prefix=memory%2F&" in request.path
        if Fault.EMPTY_PAGE in self.armed and is_first_page and "key-marker" not in request.path:
            self.met.add(Fault.EMPTY_PAGE)
            return 200, {}, EMPTY_PAGE.encode()
        if Fault.THROTTLE in self.armed - self.met and ".md" in request.path:
            self.met.add(Fault.THROTTLE)
            return s3_error(429, "SlowDown", **{"Retry-After": "0.2"})
        is_failing = Fault.HALF_WAY in self.armed and request.command == "DELETE"
        if is_failing and next(self.deletes) >= DELETES_THAT_WORK:
            return s3_error(403, "AccessDenied")
        return None


def harness(request):
    server = servers.shared(servers.seaweedfs)
    bucket = Bucket(server)
    with http_proxy(server.address, bucket.intercept) as url:
        bucket.entry["endpoint_url"] = url
        yield bucket
