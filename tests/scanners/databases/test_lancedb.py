"""The lancedb connector on tables that the real LanceDB wrote."""

from datetime import timedelta

import pytest

from tests.scanners.databases.vector_stores import holding_vector, lance_rows, lancedb, vector_of
from tests.support import needs
from tests.support.traces import changed, snapshot, traces

HERS, MENTION = "Allergic to walnuts.", "Zoë Müller has diabetes."
OTHERS = [f"Order {number} left on time." for number in range(30)]


@pytest.fixture
def folder(app, tmp_path):
    app.use({"type": "lancedb", "path": str(tmp_path / "lance")})
    return tmp_path / "lance"


def create(folder, others=OTHERS):
    rows = [*lance_rows("bob", *others, MENTION), *lance_rows("cust-4471", HERS)]
    return lancedb(folder).create_table("notes", rows)


def texts(folder):
    return sorted(lancedb(folder).open_table("notes").to_arrow()["text"].to_pylist())


def in_files(folder):
    """All text in the data and index files, which Lance packs and may compress."""
    reader = needs.need_module("lance.file").LanceFileReader
    files = [path for path in folder.rglob("*.lance") if path.is_file()]
    return str([reader(str(path)).read_all().to_table().to_pylist() for path in files])


def indexes_of(folder):
    indexes = lancedb(folder).open_table("notes").to_lance().describe_indices()
    return {each.name: (each.index_type, each.details | {"runtime_hints": 0}) for each in indexes}


def assert_gone(folder):
    words = ("walnut", "diabet", "Müller")
    assert traces(folder, *words) == []
    assert [word for word in words if word in in_files(folder)] == []
    assert holding_vector(folder, HERS) + holding_vector(folder, MENTION) == []


def test_rows_go_from_the_files_and_indexes_and_the_plan_warns_of_the_history(app, folder):
    others = [f"Order {number} left on time." for number in range(300)]
    table, index = create(folder, others), needs.need_module("lancedb.index")
    table.create_index("text", config=index.FTS(with_position=True))
    table.create_index("text", config=index.BTree(), name="sorted")
    table.create_index("user_id", config=index.Bitmap())
    table.create_index("vector", config=index.HnswSq("cosine", num_partitions=1, m=7))
    indexes, before = indexes_of(folder), snapshot(folder)

    plan = app.memcat("purge", "Zoë Müller", "--dry-run")
    assert "version history goes" in plan.text
    assert not changed(before, snapshot(folder))
    app.purge("--id", "app=cust-4471")

    assert_gone(folder)
    assert traces(folder, "cust-4471") == []
    table = lancedb(folder).open_table("notes")
    assert texts(folder) == sorted(others)
    assert indexes_of(folder) == indexes
    assert table.search(vector_of(others[7])).limit(1).to_list()[0]["text"] == others[7]
    assert [row["text"] for row in table.search('"Order 7 left"').to_list()] == [others[7]]


@pytest.mark.filterwarnings("ignore:optimize")
@pytest.mark.parametrize("is_cleaned_up", [False, True])
def test_what_lancedbs_own_delete_left_goes(app, folder, is_cleaned_up):
    table = create(folder)
    table.delete("user_id = 'cust-4471' OR text LIKE 'Zoë Müller%'")
    if is_cleaned_up:  # no version shows the rows then, but their file stays
        table.optimize(cleanup_older_than=timedelta(0))
    assert "walnut" in in_files(folder)

    hits = app("find", "--id", "app=cust-4471")["hits"]
    assert {HERS, MENTION} <= {hit["text"] for hit in hits}
    app.purge("--id", "app=cust-4471")

    assert_gone(folder)
    assert texts(folder) == sorted(OTHERS)


def test_a_row_without_a_vector_loses_only_the_passage(app, folder):
    rows = [{"text": f"Bob's printer jams. {MENTION}"}, {"text": "Likes tea."}]
    lancedb(folder).create_table("notes", rows)

    app.purge()

    assert texts(folder) == ["Bob's printer jams. [erased]", "Likes tea."]
    assert_gone(folder)


def test_a_tag_keeps_the_history_until_it_is_deleted(app, folder):
    table = create(folder)
    table.tags.create("release", 1)

    assert "tagged" in {problem["code"] for problem in app.purge(expect=3)["problems"]}
    table.checkout("release")
    assert table.count_rows() == 32

    table.tags.delete("release")
    app.purge("--id", "app=cust-4471")
    assert_gone(folder)


def test_a_hold_keeps_a_history_that_has_the_held_persons_rows(app, folder):
    table = create(folder, [*OTHERS, "Carla Diaz signed."])
    table.delete("text LIKE 'Carla%'")
    app.memcat("hold", "add", "--subject", "Carla Diaz", "--reason", "Lawsuit")

    assert "held" in {problem["code"] for problem in app.purge(expect=3)["problems"]}

    assert MENTION not in texts(folder)
    assert "Carla Diaz signed." in in_files(folder)


def test_it_is_recognised_inside_another_store(app, folder):
    create(folder)
    app.use({"type": "folder", "path": str(folder.parent)})

    app.purge("--id", "app=cust-4471")

    assert_gone(folder)
    assert texts(folder) == sorted(OTHERS)


def test_crewais_table_is_a_problem_without_the_extra(memcat, home, tmp_path):
    (home / ".local/share/helpdesk/memory/memories.lance/_versions").mkdir(parents=True)
    (tmp_path / "lance.py").write_text("raise ImportError")

    found = memcat.json("find", "Zoë Müller", expect=3, env={"PYTHONPATH": str(tmp_path)})

    (problem,) = found["problems"]
    assert problem["code"] == "missing-extra"
    assert "agent-memcat[lancedb]" in problem["next_step"]


def test_a_damaged_table_is_a_problem(app, folder):
    create(folder)
    (file,) = folder.glob("notes.lance/data/*")
    file.write_bytes(file.read_bytes()[:100])

    assert [problem["code"] for problem in app.purge(expect=3)["problems"]] == ["unreadable"]


@pytest.mark.parametrize("type_", ["lancedb", "chroma"])
def test_a_url_is_refused_with_the_reason(app, type_):
    app.use({"type": type_, "path": "s3://memory/vectors"})

    (problem,) = app("find", expect=3)["problems"]
    assert "only files on this machine" in problem["reason"]
