import pytest

from tests.support import needs

needs.need_module("fastapi")

from alembic.autogenerate import compare_metadata  # noqa: E402
from alembic.migration import MigrationContext  # noqa: E402

from memcat.server.errors import ApiError  # noqa: E402
from memcat.server.tables import metadata  # noqa: E402
from tests.fleet.simulated import store  # noqa: E402


def ids(page):
    return [item["id"] for item in page["items"]]


def test_the_migration_makes_the_tables_that_the_code_uses(company):
    with company.backend.database.read() as connection:
        differences = compare_metadata(MigrationContext.configure(connection), metadata)
    assert [each for each in differences if "fleet_" in str(each)] == []


def test_reports_are_filtered_paged_and_summed(company):
    desk, a, b = company.desk("vic", "viewer"), company.simulated("Ann"), company.simulated("Bo")
    finding = {"id": "f1", "check": "secret", "rule": "aws", "severity": "low", "store": "s1"}
    a.report([store("old", bytes=99)])
    a.report(
        [store(f"s{n}", bytes=n, clients=["acme", "globex"][:n]) for n in range(5)],
        [finding, finding | {"id": "f2", "severity": "high"}],
    )
    pool = store("pool", agent="codex", scope="pooled", bytes=50, location="/100%\0\ud83d")
    b.report([pool, pool, store("s1", clients=["acme-labs"], policy={"owner": "dpo"})])

    assert ids(desk.stores(size=3)) == ["pool", "s4", "s3"]
    last = desk.stores(page=99, size=3)
    assert (last["page"], last["pages"], last["total"], len(last["items"])) == (3, 3, 7, 1)
    assert ids(desk.stores(page=2, size=4)) == ["s1", *ids(desk.stores())[5:]]
    assert ids(desk.stores(client="acme")) == ["s4", "s3", "s2", "s1"]
    assert ids(desk.stores(text="%")) == ids(desk.stores(agent="codex")) == ["pool"]
    assert ids(desk.stores(text="ANN /s3", scope="project")) == ["s3"]
    assert desk.stores(machine="\0", text="\0")["total"] == 0
    assert desk.store(b.id, "s1")["policy"]["owner"] == "dpo"
    assert ids(desk.findings()) == ["f2", "f1"]
    assert ids(desk.findings(severity="low", machine=a.id)) == ["f1"]
    assert [each["name"] for each in desk.machines(status="active")["items"]] == ["Ann", "Bo"]

    overview = desk.overview()
    assert (overview["laptops"], overview["stores"], overview["bytes"]) == (2, 7, 60)
    assert overview["by_agent"][0] == {"name": "claude-code", "stores": 6, "bytes": 10}
    assert overview["by_client"][0] == {"name": "acme", "stores": 4, "bytes": 10}
    assert overview["findings"] == {"high": 1, "medium": 0, "low": 1}

    company.desk("root", "admin").revoke("Ann")
    a.report([store("late")])
    assert (desk.stores()["total"], desk.findings()["total"]) == (2, 0)
    with pytest.raises(ApiError):
        desk.store(a.id, "s1")


def test_pages_far_into_a_filtered_list_miss_and_repeat_nothing(company, monkeypatch):
    monkeypatch.setattr("memcat.server.fleet.browsing._FEW", 3)
    sizes = [0] * 7 + [3**n + odd for n in range(18) for odd in (0, 1)]
    stores = [store(f"s{n:02}", bytes=size) for n, size in enumerate(sizes)]
    company.simulated("a").report([*stores, store("other", agent="codex", bytes=28)])
    for chosen in ({"agent": "claude-code"}, {"text": "dev/s"}):
        pages = [ids(company.olga.stores(page, 3, **chosen)) for page in range(1, 16)]
        assert [each for page in pages for each in page] == [each.id for each in stores[::-1]]
    assert company.olga.stores(99, agent="nobody")["items"] == []
