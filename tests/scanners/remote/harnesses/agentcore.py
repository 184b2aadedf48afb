from tests.scanners.remote.harnesses._hosted import Hosted
from tests.scanners.remote.standins.agentcore import AgentCore, namespace_of
from tests.support.needs import need_module


class AgentCoreHarness(Hosted):
    def seed(self, person, texts):
        for text in texts[::2]:
            self.server.add_event(person.id, "chat-1", text)
        for text in texts[1::2]:
            self.server.add_record(namespace_of(person.id), text)

    def rows_of(self, actor):
        events, records = self.server.events.values(), self.server.records.values()
        return [event for event in events if event["actorId"] == actor] + [
            record for record in records if record["namespaces"] == [namespace_of(actor)]
        ]


def harness(request):
    need_module("boto3")
    keys = {"access_key_env": "VENDOR_KEY", "secret_key_env": "VENDOR_KEY"}
    with AgentCore() as server:
        yield AgentCoreHarness(server, "agentcore", region="eu-west-1", **keys)
