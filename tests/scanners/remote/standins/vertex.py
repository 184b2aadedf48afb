"""Vertex AI's Memory Bank and sessions, after its SDK. Revisions outlive their memory."""

from memcat.model import timestamp
from tests.scanners.remote.contract import KEY
from tests.scanners.remote.standins.server import Refusal, StandIn, found, route
from tests.support.needs import need_module

PLACE = {"project": "acme", "location": "europe-west1"}
ENGINE = "projects/4200/locations/europe-west1/reasoningEngines/77"  # replies have the number
ENGINES = "/v1beta1/projects/{}/locations/europe-west1/reasoningEngines"
API = f"/v1beta1/{ENGINE}"


class Vertex(StandIn):
    scheme = "Bearer"

    def __init__(self, keeps_revisions=True):
        super().__init__()
        self.keeps_revisions = keeps_revisions
        self.rows, self.operations = {}, {}  # rows are memories and sessions, by name
        self.revisions, self.events = {}, {}  # by the name of their memory or session
        self.profiles = {}  # by user
        self.token_seconds, self.tokens_given = 3600, 0

    def sdk(self):
        class Token(need_module("google.auth.credentials").Credentials):
            """Google's own kinds call Google, even when they have a token."""

            def refresh(self, request):
                self.token = KEY

        here = {"base_url": self.url}
        return need_module("agentplatform").Client(**PLACE, credentials=Token(), http_options=here)

    def add(self, collection, **fields):
        name = self.new_id(f"{ENGINE}/{collection}/")
        self.rows[name] = {"name": name, "createTime": timestamp(), **fields}
        return self.rows[name]

    def add_memory(self, user, fact, **fields):
        fields = {"scope": {"app_name": "shop", "user_id": user}, **fields}
        return self.revise(self.add("memories", fact=fact, **fields))

    def revise(self, memory, **fields):
        if self.keeps_revisions:
            name = self.new_id(f"{memory['name']}/revisions/")
            revision = {"name": name, "fact": memory["fact"], "expireTime": "2099-03-01T00:00:00Z"}
            self.revisions.setdefault(memory["name"], []).append(revision | fields)
        return memory

    def add_session(self, user, *texts, **fields):
        session = self.add("sessions", userId=user, **fields)
        self.events[session["name"]] = [{"content": {"parts": [{"text": t}]}} for t in texts]
        return session

    def select(self, collection):
        return [row for name, row in self.rows.items() if f"/{collection}/" in name]

    def authorize(self, header):
        if self.requests[-1].path != "/token":
            super().authorize(header)

    def error(self, refusal):
        return {}, {"error": {"code": refusal.status, "status": refusal.code}}

    def listing(self, request, key, rows):
        query = request.query
        rows, token = self.page(rows, query.get("pageToken"), query.get("pageSize", 10), 100)
        return {name: value for name, value in {key: rows, "nextPageToken": token}.items() if value}

    def finished(self, row):
        return {"name": self.new_id(f"{row['name']}/operations/"), "done": True, "response": row}

    @route("POST /token")
    def token(self, request):
        self.tokens_given += 1
        return {"access_token": KEY, "expires_in": self.token_seconds}

    @route(f"GET {ENGINES}/77")
    def get_engine(self, request, project):
        bank = {"disableMemoryRevisions": not self.keeps_revisions}
        bank["ttlConfig"] = {"defaultTtl": "2592000s"}
        return {"name": ENGINE, "displayName": "Shop", "contextSpec": {"memoryBankConfig": bank}}

    @route(f"GET {ENGINES}")
    def list_engines(self, request, project):
        return self.listing(request, "reasoningEngines", [self.get_engine(request, project)])

    @route(f"POST {API}/memories")
    def create_memory(self, request):
        return self.finished(self.add_memory(None, **request.body))

    @route(f"POST {API}/sessions")
    def create_session(self, request):
        return self.finished(self.add_session(request.body.pop("userId"), **request.body))

    @route(f"POST {API}/sessions/{{}}:appendEvent")
    def append_event(self, request, session):
        self.events[f"{ENGINE}/sessions/{session}"].append(request.body)
        return {}

    @route(f"GET {API}/memories")
    @route(f"GET {API}/sessions")
    def list_rows(self, request):
        collection = request.path.rpartition("/")[2]
        return self.listing(request, collection, self.select(collection))

    @route(f"GET {API}/memories/{{}}")
    @route(f"GET {API}/sessions/{{}}")
    def get(self, request, _):
        return found(self.rows, request.path.removeprefix("/v1beta1/"))

    @route(f"GET {API}/memories/{{}}/revisions")
    def list_revisions(self, request, memory):
        rows = self.revisions.get(f"{ENGINE}/memories/{memory}", [])
        return self.listing(request, "memoryRevisions", rows)

    @route(f"GET {API}/sessions/{{}}/events")
    def list_events(self, request, session):
        rows = found(self.events, f"{ENGINE}/sessions/{session}")
        return self.listing(request, "sessionEvents", rows)

    @route(f"POST {API}/memories:retrieveProfiles")
    def retrieve_profiles(self, request):
        profile = self.profiles.get(request.body["scope"].get("user_id"))
        return {"profiles": {"user": {"schemaId": "user", "profile": profile}}} if profile else {}

    @route(f"PATCH {API}/memories/{{}}")
    @route(f"PATCH {API}/sessions/{{}}")
    def update(self, request, id_):
        row, mask = self.get(request, id_), request.query["updateMask"].split(",")
        if "scope" in mask:
            raise Refusal(400, "INVALID_ARGUMENT")
        row |= {name: request.body.get(name) for name in mask}
        return self.finished(self.revise(row) if "fact" in row else row)

    @route(f"DELETE {API}/memories/{{}}")
    @route(f"DELETE {API}/sessions/{{}}")
    def delete(self, request, id_):
        """Only accepted. It is carried out when its operation is read."""
        name = self.get(request, id_)["name"]
        operation = self.new_id(f"{ENGINE}/operations/")
        self.operations[operation] = name if self.may_delete() else None
        return {"name": operation}

    @route(f"GET {API}/operations/{{}}")
    def get_operation(self, request, number):
        operation = {"name": f"{ENGINE}/operations/{number}", "done": True}
        if not (name := found(self.operations, operation["name"])):
            return operation | {"error": {"code": 13, "message": "Internal error"}}
        self.events.pop(name, None)
        if "fact" in (row := self.rows.pop(name, {})):
            self.revise(row, fact="")
        return operation
