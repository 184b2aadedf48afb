"""The real Temporal dev server, behind a proxy that adds the faults."""

from itertools import count

from tests.scanners.databases.frameworks import Workflows
from tests.scanners.databases.proxies import grpc_proxy
from tests.scanners.remote.contract import DELETES_THAT_WORK, FEW, KEY, SHORT_PAGE, Fault, Harness
from tests.support import needs, servers


class Namespace(Harness):
    several_pages = FEW

    def __init__(self, server):
        self.workflows = Workflows(server)
        self.entry = {**self.workflows.entry, "api_key_env": "TEMPORAL_KEY", "tls": False}
        self.variables = {"TEMPORAL_KEY": KEY}
        self.armed, self.met, self.numbers, self.deletes = set(), set(), count(), count()

    def seed(self, person, texts):
        self.workflows.run(*((f"chat/{person.id}/{next(self.numbers)}", text) for text in texts))

    def held(self, person):
        return [run for run in self.workflows.listed() if f"/{person.id}/" in run[0]]

    def arm(self, fault):
        self.armed.add(fault)
        if fault is Fault.DOWN:
            self.entry["address"] = f"127.0.0.1:{servers.free_ports(1)[0]}"
        if fault is Fault.BAD_KEY:
            self.variables = {"TEMPORAL_KEY": f"{KEY}-old"}

    def fired(self, fault):
        return fault in self.met

    def mend(self):
        self.armed.remove(Fault.HALF_WAY)

    def intercept(self, method, request, context, forward):
        codes = needs.need_module("grpc").StatusCode
        api = needs.need_module("temporalio.api.workflowservice.v1")
        if ("authorization", f"Bearer {KEY}") not in context.invocation_metadata():
            context.abort(codes.UNAUTHENTICATED, "Invalid key")
        if method == "ListWorkflowExecutions":
            asked = api.ListWorkflowExecutionsRequest.FromString(request)
            asked.page_size, token = SHORT_PAGE, asked.next_page_token
            request = asked.SerializeToString()
            if token and Fault.EMPTY_PAGE in self.armed - self.met:
                self.met.add(Fault.EMPTY_PAGE)  # the second page is put off by an empty one
                reply = api.ListWorkflowExecutionsResponse(next_page_token=token + b" ")
                return reply.SerializeToString()
        if method == "DeleteWorkflowExecution":
            if Fault.THROTTLE in self.armed - self.met:
                self.met.add(Fault.THROTTLE)
                context.abort(codes.RESOURCE_EXHAUSTED, "Namespace rate limit exceeded")
            if Fault.HALF_WAY in self.armed and next(self.deletes) >= DELETES_THAT_WORK:
                context.abort(codes.PERMISSION_DENIED, "Request unauthorized")
        return forward(request)


def harness(request):
    server = servers.shared(servers.temporal)
    namespace = Namespace(server)
    with grpc_proxy(server.address, namespace.intercept) as address:
        namespace.entry["address"] = address
        yield namespace
