from importlib.util import find_spec
from pathlib import Path

import pytest

from memcat.audit.code import audit_code
from tests.support.needs import TOOLS, missing, need_module

PYTHON = [
    ("import sqlite3 as db\ndb.connect('agent.db')", "sqlite"),
    ("from sqlalchemy import create_engine\ncreate_engine('sqlite:///a.db')", "sqlite"),
    ("from sqlalchemy import create_engine\ncreate_engine('postgresql://db/a')", None),
    ("import chromadb\nchromadb.PersistentClient(path='./v')", "local-vector-store"),
    ("import chromadb\nchromadb.HttpClient(host='chroma')", None),
    ("from qdrant_client import QdrantClient\nQdrantClient(path='v')", "local-vector-store"),
    ("from qdrant_client import QdrantClient\nQdrantClient(url='http://q:6333')", None),
    (
        "from langchain_community.vectorstores import FAISS\nFAISS.from_texts(t, e)",
        "local-vector-store",
    ),
    ("index = build()\nindex.storage_context.persist('store')", "local-vector-store"),
    ("from langgraph.checkpoint.memory import MemorySaver\nMemorySaver()", "local-checkpointer"),
    ("from langgraph.checkpoint.postgres import PostgresSaver\nPostgresSaver(c)", None),
    ("from langgraph.store.memory import InMemoryStore\nInMemoryStore()", "in-process-memory"),
    ("import shelve\nshelve.open('facts')", "local-database"),
    ("PATH = 'data/memory.json'\nopen(PATH, 'w')", "local-file"),
    ("PATH = 'data/memory.json'\nopen(PATH)", None),
    ("from pathlib import Path\n(Path.home() / 'NOTES.md').write_text(t)", "markdown-scratchpad"),
    ("import os, tempfile\nos.replace(tempfile.mkstemp()[1], 'history.json')", "local-file"),
    ("import tempfile\nopen(tempfile.mkdtemp() + '/memory.json', 'w')", None),
    ("name = 'logs/history.jsonl'\nopen(name, 'a')", None),
    ("name = 'agent.log'\nopen(name, 'a')", None),
    ("cache_file = 'context_windows.json'\nopen(cache_file, 'w')", None),
    ("name = 'report.md'\nopen(name, 'w')", None),
    ("# sqlite3.connect('a.db')\ntext = \"open('memory.json', 'w')\"", None),
]
JAVASCRIPT = [
    ("import Database from 'better-sqlite3'\nconst db: Db = new Database('a.db')", "sqlite"),
    ("const { writeFileSync } = require('node:fs')\nwriteFileSync('memory.json', t)", "local-file"),
    (
        "import fs from 'fs/promises'\nawait fs.appendFile(`${d}/MEMORY.md`, t)",
        "markdown-scratchpad",
    ),
    ("import { MemorySaver } from '@langchain/langgraph'\nnew MemorySaver()", "local-checkpointer"),
    ("import fs from 'fs'\nfs.appendFileSync('debug.log', history)", None),
    (
        "import fs from 'fs'; import os from 'os'\nfs.writeFileSync(os.tmpdir() + '/notes.md', t)",
        None,
    ),
]


@pytest.mark.parametrize(
    ("name", "source", "rule"),
    [*(("a.py", *case) for case in PYTHON), *(("a.ts", *case) for case in JAVASCRIPT)],
)
def test_verdicts(home, name, source, rule):
    if name.endswith(".ts"):
        need_module("tree_sitter")
    (home / name).write_text(source)
    findings, problems = audit_code(home)
    assert [(f.rule, f.where["line"]) for f in findings] == ([(rule, 2)] if rule else [])
    assert not problems


def test_the_command_follows_imports_and_skips_tests_and_dependencies(laptop, memcat):
    laptop.write("bot/settings.py", "WHERE = 'data/memory.json'\n")
    laptop.write("bot/main.py", "from settings import WHERE\n\nopen(WHERE, 'w')\n")
    for skipped in ("tests/a.py", "test_a.py", ".venv/a.py", "node_modules/a/a.py"):
        laptop.write(f"bot/{skipped}", "import sqlite3\nsqlite3.connect('a.db')\n")
    table = memcat("audit", "--code", "bot", expect=1).out
    assert "main.py:3" in table and "object storage" in table

    finding = laptop.finding("--code", "bot")
    assert (finding["check"], finding["where"]) == ("local-state", {"line": 3})

    sarif = memcat("audit", "--code", "bot", "--format", "sarif", expect=1).json
    (result,) = sarif["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (sarif["version"], result["ruleId"]) == ("2.1.0", "local-state/local-file")
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("main.py", 3)

    memcat("audit", "--code", "bot", "--baseline", "known.json", "--update-baseline")
    laptop.write("bot/main.py", "\n\nfrom settings import WHERE\n\nopen(WHERE, 'w')\n")
    memcat("audit", "--code", "bot", "--baseline", "known.json")


def test_a_broken_file_is_a_problem_and_the_rest_is_read(laptop, memcat):
    laptop.write("bot/broken.py", "def (")
    laptop.write("bot/main.py", "import sqlite3\nsqlite3.connect('a.db')\n")
    result = memcat.json("audit", "--code", "bot", expect=3)
    assert (len(result["findings"]), result["problems"][0]["code"]) == (1, "unparsable")
    assert "does not exist" in memcat("audit", "--code", "nowhere", expect=2).text


@pytest.mark.parametrize(
    ("package", "folder", "file", "rule"),
    [
        ("mem0", "memory", "storage.py", "sqlite"),
        ("memorywire", "store", "sqlite_vec.py", "sqlite"),
        ("@modelcontextprotocol/server-memory", "", "index.js", "local-file"),
    ],
)
def test_the_known_state_of_published_packages_and_nothing_else(package, folder, file, rule):
    root = TOOLS / "agents/node_modules" / package
    if not package.startswith("@") and (spec := find_spec(package)):
        root = Path(spec.origin).parent
    if not root.exists():
        missing(package)
    findings, _ = audit_code(root / folder)
    assert [(Path(finding.path).name, finding.rule) for finding in findings] == [(file, rule)]


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        ("s3://notes/a b.md", "s3/notes/a%20b.md"),
        ("postgresql://db:5432/app/../store#7", "postgresql/db%3A5432/app/store%237"),
        ("team://billing/mem-1", "team/billing/mem-1"),
        ("{}/agents/bot/main.py", "agents/bot/main.py"),
        ("{}/agents/../agents/bot/main.py", "agents/bot/main.py"),
    ],
)
def test_sarif_locations_are_relative_to_the_repository_and_have_no_scheme(tmp_path, path, uri):
    from memcat.audit.sarif import to_sarif
    from memcat.model import Problem

    (tmp_path / ".git").mkdir()
    problem = Problem("unreadable", None, path.format(tmp_path), "It is locked.", "")
    (run,) = to_sarif([], [problem], root=tmp_path / "agents/bot")["runs"]
    (place,) = run["invocations"][0]["toolExecutionNotifications"][0]["locations"]
    assert place["physicalLocation"]["artifactLocation"]["uri"] == uri
    assert ("://" in path) == (path in str(place.get("logicalLocations")))
