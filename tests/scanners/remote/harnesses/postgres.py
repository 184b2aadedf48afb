"""The real LangGraph on the real Postgres, as a role with a password."""

from tests.scanners.databases.frameworks import sql
from tests.scanners.remote.contract import KEY, Fault
from tests.scanners.remote.harnesses.sqlite import GraphDatabase
from tests.support import servers


class GraphOnPostgres(GraphDatabase):
    faults = frozenset({Fault.HALF_WAY, Fault.DOWN, Fault.BAD_KEY})

    def __init__(self, url):
        super().__init__(url)
        role = servers.fresh_name("role_")
        sql(url, f"CREATE ROLE {role} LOGIN PASSWORD '{KEY}' IN ROLE memcat")
        self.entry = {"type": "postgres", "url": url.replace("memcat@", f"{role}@")}
        self.entry["password_env"], self.variables = "DB_PASSWORD", {"DB_PASSWORD": KEY}

    def arm(self, fault):
        if fault is Fault.DOWN:
            self.entry["url"] = f"postgresql://memcat@127.0.0.1:{servers.free_ports(1)[0]}/db"
        elif fault is Fault.BAD_KEY:
            self.variables = {"DB_PASSWORD": f"{KEY}-old"}
        else:
            sql(
                self.where,
                "CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS"
                " $$BEGIN RAISE 'Out of order'; END$$;"
                " CREATE TRIGGER fault BEFORE DELETE ON store FOR EACH ROW"
                " WHEN (OLD.key > 'k2') EXECUTE FUNCTION fault()",
            )

    def mend(self):
        sql(self.where, "DROP TRIGGER fault ON store")


def harness(request):
    yield GraphOnPostgres(servers.shared(servers.postgres).database())
