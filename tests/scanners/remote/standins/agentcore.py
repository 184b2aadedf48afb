"""AWS Bedrock AgentCore Memory, both planes on one port, after botocore's service model."""

import time
import uuid

from tests.scanners.remote.contract import KEY
from tests.scanners.remote.standins.server import Refusal, StandIn, found, route

MEMORY = "support-0123456789"
TEMPLATE = "/strategies/{memoryStrategyId}/actors/{actorId}/"
ERRORS = {
    400: "ValidationException",
    403: "AccessDeniedException",
    404: "ResourceNotFoundException",
    429: "ThrottledException",
    500: "ServiceException",
}


def namespace_of(actor):
    return TEMPLATE.format(memoryStrategyId="facts-1", actorId=actor)


class AgentCore(StandIn):
    def __init__(self):
        super().__init__()
        self.memories, self.events, self.records = {}, {}, {}
        self.sessions = set()  # they outlive their events
        self.add_memory(MEMORY)

    def add_memory(self, memory, templates=(TEMPLATE,), **details):
        strategies = [
            {"strategyId": f"facts-{number}", "name": f"facts{number}", "type": "SEMANTIC"}
            | {"namespaces": [template], "namespaceTemplates": [template]}
            for number, template in enumerate(templates, 1)
        ]
        self.memories[memory] = {
            "id": memory,
            "arn": f"arn:aws:bedrock-agentcore:eu-west-1:111122223333:memory/{memory}",
            "name": memory.partition("-")[0],
            "status": "ACTIVE",
            "createdAt": 1.7e9,
            "updatedAt": 1.7e9,
            "eventExpiryDuration": 30,
            "strategies": strategies,
            **details,
        }

    def add_event(self, actor, session, payload, memory=MEMORY, **details):
        if isinstance(payload, str):
            payload = [{"conversational": {"role": "USER", "content": {"text": payload}}}]
        event = {"memoryId": memory, "actorId": actor, "sessionId": session, "payload": payload}
        event |= {"eventId": f"1700000000000#{uuid.uuid4().hex[:8]}", "eventTimestamp": time.time()}
        self.events[event["eventId"]] = event | details
        self.sessions.add((memory, actor, session))
        return self.events[event["eventId"]]

    def add_record(self, namespace, text, memory=MEMORY, **details):
        record = {"memoryRecordId": f"mem-{uuid.uuid4()}", "memoryId": memory}
        record |= {"namespaces": [namespace], "content": {"text": text}}
        record |= {"memoryStrategyId": "facts-1", "createdAt": int(time.time()), **details}
        self.records[record["memoryRecordId"]] = record
        return record

    def authorize(self, header):
        if f"Credential={KEY}/" not in header:
            raise Refusal(403, header)

    def error(self, refusal):
        return {"x-amzn-ErrorType": ERRORS[refusal.status]}, {"message": refusal.code}

    def listing(self, request, key, rows, most=100):
        body = request.body
        rows, token = self.page(rows, body.get("nextToken"), body.get("maxResults", 20), most)
        return {key: rows, **({"nextToken": token} if token else {})}

    @route("POST /memories/")
    def list_memories(self, request):
        keys = ("id", "arn", "status", "createdAt", "updatedAt")
        rows = [{key: memory[key] for key in keys} for memory in self.memories.values()]
        return self.listing(request, "memories", rows, most=50)

    @route("GET /memories/{}/details")
    def get_memory(self, request, memory):
        return {"memory": found(self.memories, memory)}

    @route("POST /memories/{}/actors")
    def list_actors(self, request, memory):
        actors = sorted({actor for each, actor, _ in self.sessions if each == memory})
        return self.listing(request, "actorSummaries", [{"actorId": actor} for actor in actors])

    @route("POST /memories/{}/actor/{}/sessions")
    def list_sessions(self, request, memory, actor):
        rows = [
            {"sessionId": session[2], "actorId": actor, "createdAt": 1.7e9}
            for session in sorted(self.sessions)
            if session[:2] == (memory, actor)
        ]
        return self.listing(request, "sessionSummaries", rows)

    @route("POST /memories/{}/events", status=201)
    def create_event(self, request, memory):
        body = request.body
        return {
            "event": self.add_event(body["actorId"], body["sessionId"], body["payload"], memory)
        }

    @route("POST /memories/{}/actor/{}/sessions/{}")
    def list_events(self, request, *session):
        rows = [
            event if request.body.get("includePayloads") else event | {"payload": []}
            for event in self.events.values()
            if (event["memoryId"], event["actorId"], event["sessionId"]) == session
        ]
        return self.listing(request, "events", rows)

    @route("DELETE /memories/{}/actor/{}/sessions/{}/events/{}")
    def delete_event(self, request, memory, actor, session, event):
        found(self.events, event)
        if not self.may_delete():
            raise Refusal(500)
        del self.events[event]  # its extracted records stay
        return {"eventId": event}

    @route("POST /memories/{}/memoryRecords")
    def list_records(self, request, memory):
        exact, path = request.body.get("namespace"), request.body.get("namespacePath")
        if not (exact or path) or "*" in (exact or path):
            raise Refusal(400)

        def fits(namespace):
            return (
                f"{namespace}/".startswith(path.rstrip("/") + "/") if path else namespace == exact
            )

        rows = [r for r in self.records.values() if r["memoryId"] == memory]
        rows = [row for row in rows if fits(row["namespaces"][0])]
        return self.listing(request, "memoryRecordSummaries", rows)

    @route("POST /memories/{}/memoryRecords/batchCreate", status=201)
    def create_records(self, request, memory):
        made = [
            self.add_record(new["namespaces"][0], new["content"]["text"], memory)
            for new in request.body["records"]
        ]
        return self.in_batch(made, lambda row: True)

    @route("POST /memories/{}/memoryRecords/batchUpdate")
    def update_records(self, request, memory):
        def update(new):
            changed = {key: new[key] for key in ("content", "metadata", "timestamp") if key in new}
            self.records[new["memoryRecordId"]] |= changed
            return True

        return self.in_batch(request.body["records"], update)

    @route("POST /memories/{}/memoryRecords/batchDelete")
    def delete_records(self, request, memory):
        return self.in_batch(
            request.body["records"],
            lambda row: self.may_delete() and self.records.pop(row["memoryRecordId"]),
        )

    def in_batch(self, rows, change):
        if len(rows) > 100:
            raise Refusal(400)
        reply = {"successfulRecords": [], "failedRecords": []}
        for row in rows:
            result = {"memoryRecordId": row["memoryRecordId"]}
            exists = row["memoryRecordId"] in self.records
            if exists and change(row):
                reply["successfulRecords"].append(result | {"status": "SUCCEEDED"})
            else:
                failure = {"status": "FAILED", "errorCode": 500 if exists else 404}
                reply["failedRecords"].append(result | failure)
        return reply
