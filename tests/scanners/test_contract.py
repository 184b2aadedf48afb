"""Every built-in scanner of a local agent passes the public contract, and then some."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import zstandard

from memcat.testing import BYSTANDER, PERSON, Laptop, ScannerContract
from tests.scanners import homes, more_homes
from tests.support.traces import traces


def rows(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def only(home, pattern):
    [path] = home.glob(pattern)
    return path


class BuiltIn(ScannerContract):
    writers, writer = homes, ""
    shared = ()  # files that no project owns, so a purge of one project leaves them
    lost = ()  # files that held the bystander too, and could only go whole

    def write_home(self, home):
        getattr(self.writers, self.writer or self.scanner.replace("-", "_"))(home)

    def laptop(self, folder):
        laptop = super().laptop(folder)
        self.with_bystander = self.holding(laptop.home, "Okafor", self.lost)
        self.with_secret = self.holding(laptop.home, homes.SECRET)
        self.with_other = self.holding(laptop.home, homes.OTHER)
        return laptop

    @staticmethod
    def holding(home, text, skip=()):
        return {place.partition(":")[0] for place in traces(home, text, skip=skip)}

    def check_purged(self, home):
        assert traces(home, "Zoë", "Müller", "muller", "mueller", "invoices as PDF") == []
        renamed = {name for name in self.with_bystander if "mueller" in name}
        assert self.with_bystander - renamed <= self.holding(home, "Okafor")
        assert self.holding(home, homes.SECRET) == self.with_secret
        assert self.holding(home, homes.OTHER) == self.with_other
        for path in home.rglob("*"):
            if path.is_file() and path.read_bytes().startswith(b"SQLite"):
                assert rows(path, "PRAGMA integrity_check") == [("ok",)]

    def test_credentials_are_never_read(self, tmp_path):
        assert self.laptop(tmp_path).find(homes.SECRET).hits == []


class WithProjects(BuiltIn):
    def test_one_project_goes_and_the_other_stays(self, tmp_path):
        laptop = self.laptop(tmp_path)
        projects = {project for store in laptop.scan().stores for project in store.projects}
        assert projects == {str(laptop.home / "work" / name) for name in ("acme", "globex")}
        hers = self.holding(laptop.home, "Müller", self.shared)
        receipt = laptop.purge_project(laptop.home / "work/globex")
        assert receipt["status"] == "complete", receipt["problems"]
        assert traces(laptop.home, homes.OTHER) == []
        assert self.holding(laptop.home, "Müller", self.shared) == hers


class TestGeminiCli(WithProjects):
    scanner = "gemini-cli"
    lost = ("*/.git",)

    def check_purged(self, home):
        super().check_purged(home)
        saved = only(home, ".gemini/tmp/*/checkpoint-erased.json").read_text()
        assert "Okafor" in saved and "skip_thought_signature_validator" in saved


class TestOpenCode(WithProjects):
    scanner = "opencode"
    lost = ("*/snapshot",)

    def check_purged(self, home):
        super().check_purged(home)
        signed = "SELECT session_id FROM part WHERE data LIKE '%signature%'"
        assert rows(only(home, ".local/share/*/*.db"), signed) == [("chat-globex",)]


class TestKilo(TestOpenCode):
    scanner = "kilo"


class TestCursor(WithProjects):
    scanner = "cursor"
    lost = ("*/store.db", "*/History")

    def check_purged(self, home):
        super().check_purged(home)
        state = only(home, "Library/*/Cursor/User/globalStorage/state.vscdb")
        kinds = {key.partition(":")[0] for (key,) in rows(state, "SELECT key FROM cursorDiskKV")}
        assert kinds == {"composerData", "bubbleId"}


class TestCopilot(WithProjects):
    scanner = "copilot"
    lost = ("*/chatEditingSessions",)


class TestWindsurf(WithProjects):
    scanner = "windsurf"


class TestCline(WithProjects):
    scanner = "cline"
    lost = ("*/checkpoints",)

    def check_purged(self, home):
        super().check_purged(home)
        signed = self.holding(home, homes.THINKING["signature"])
        assert len(signed) == 3 and all("chat-globex" in name for name in signed)


class TestContinue(WithProjects):
    scanner, writer = "continue", "continue_dev"
    lost = shared = (".continue/index",)

    def check_purged(self, home):
        super().check_purged(home)
        assert not (home / ".continue/index").exists()


class TestAider(WithProjects):
    scanner = "aider"


class TestGoose(WithProjects):
    scanner = "goose"

    def check_purged(self, home):
        super().check_purged(home)
        signed = "SELECT session_id FROM messages WHERE content_json LIKE '%signature%'"
        assert rows(only(home, "**/sessions.db"), signed) == [("chat-globex",)]


class TestOpenClaw(BuiltIn):
    scanner = "openclaw"

    def check_purged(self, home):
        super().check_purged(home)
        path = only(home, "**/openclaw-agent.sqlite")
        query = "SELECT event_zstd, event_utf8_bytes FROM transcript_events WHERE event_utf8_bytes"
        [(packed, size)] = rows(path, query)
        event = zstandard.decompress(packed)
        assert len(event) == size and BYSTANDER in json.loads(event)["message"]["content"]
        assert rows(path, "SELECT hash FROM memory_embedding_cache") == [("h2",)]


class TestClaudeDesktop(WithProjects):
    scanner = "claude-desktop"
    lost = ("*/audit.jsonl",)


class TestMcpMemory(BuiltIn):
    scanner = "mcp-memory"

    def check_purged(self, home):
        [line] = (home / "graphs/memory.jsonl").read_text(encoding="utf-8").splitlines()
        assert json.loads(line)["observations"] == ["approves refunds for [erased]", "likes tea"]


class TestClaudeMem(WithProjects):
    scanner = "claude-mem"
    lost = shared = (".claude-mem/chroma",)


class TestBasicMemory(BuiltIn):
    scanner = "basic-memory"

    def check_purged(self, home):
        super().check_purged(home)
        assert traces(home, "medical leave") == []


class TestAgentsview(WithProjects):
    scanner = "agentsview"

    def check_purged(self, home):
        super().check_purged(home)
        assert not (home / ".agentsview/vectors.db").exists()


class TestSpecStory(WithProjects):
    scanner = "specstory"


class Further(WithProjects):
    writers = more_homes
    signed = False  # its conversations hold signed reasoning

    def check_purged(self, home):
        super().check_purged(home)
        if self.signed:  # the reasoning stays in the other project's conversations, and only there
            assert self.holding(home, more_homes.SIGNATURE)
            assert Laptop(home.parent).purge_project(home / "work/globex")["status"] == "complete"
            assert self.holding(home, more_homes.SIGNATURE) == set()


class TestPi(Further):
    scanner, signed = "pi", True


class TestHermes(Further):
    scanner, signed = "hermes", True

    def check_purged(self, home):
        super().check_purged(home)
        left = [path.read_text(encoding="utf-8") for path in sorted(home.glob("**/memories/*"))]
        assert left == [f"{more_homes.HIS}\n§\nTea at 4.", more_homes.HIS]
        assert traces(home, "My knee") == []


class TestQwenCode(Further):
    scanner, signed = "qwen-code", True


class TestKimiCode(Further):
    scanner, signed = "kimi-code", True


class TestOpenWebUi(BuiltIn):
    scanner, writers = "open-webui", more_homes
    lost = ("*/vector_db",)

    def check_purged(self, home):
        super().check_purged(home)
        assert list(home.glob("**/vector_db")) == []
        assert rows(only(home, "**/webui.db"), "SELECT id FROM chat") == [("c1",)]

    def test_an_index_without_the_person_stays(self, tmp_path):
        laptop = Laptop(tmp_path)
        root = more_homes.open_webui(laptop.home, indexed="Tea at 4.", remembered="Tea at 4.")
        assert laptop.purge(PERSON)["status"] == "complete"
        assert (root / "vector_db/0a1b/data_level0.bin").exists()


class TestSerena(Further):
    scanner = "serena"


class TestZed(Further):
    scanner, signed = "zed", True

    def check_purged(self, home):
        [(data,)] = rows(only(home, "**/threads.db"), "SELECT data FROM threads WHERE rowid = 1")
        thread = json.loads(zstandard.ZstdDecompressor().stream_reader(data).read())
        assert BYSTANDER in thread["messages"][0]["Agent"]["content"][1]["Text"]
        super().check_purged(home)


class TestKiro(Further):
    scanner = "kiro"


class TestMistralVibe(Further):
    scanner = "mistral-vibe"


class TestOpenHands(Further):
    scanner, signed = "openhands", True


class TestAuggie(Further):
    scanner = "auggie"


class TestWarp(Further):
    scanner = "warp"


class TestAmp(Further):
    scanner, signed = "amp", True


class TestCrush(Further):
    scanner, signed = "crush", True


class TestFactoryDroid(Further):
    scanner, signed = "factory-droid", True


class TestForgetMeNot(Further):
    scanner = "forget-me-not"


def test_the_users_files_stay_in_a_folder_that_sessions_were_moved_to(tmp_path):
    laptop = Laptop(tmp_path)
    for write_home in (more_homes.pi, more_homes.mistral_vibe, more_homes.crush):
        write_home(laptop.home)
    for folder in ("saved", "moved"):
        homes.write(laptop.home / folder / "letter.md", homes.NOTE)
    assert laptop.purge(PERSON)["status"] == "complete"
    assert BuiltIn.holding(laptop.home, "Müller") == {"saved/letter.md", "moved/letter.md"}


def test_a_damaged_file_of_each_further_agent_is_named_and_the_rest_is_purged(tmp_path):
    laptop = Laptop(tmp_path)
    for agent in [*Further.__subclasses__(), TestOpenWebUi]:
        agent().write_home(laptop.home)
    damaged = set()
    for store in laptop.scan().stores:
        folder = Path(store.location)
        if folder.relative_to(laptop.home).parts[0] in ("work", "saved", "moved"):
            continue
        cut_short = gzip.compress(b"Nothing about anybody. " * 9)[:-9]
        damaged.add(homes.write(folder / "old.json.gz", cut_short))
    for name in ("state.db", "threads.db", "warp.sqlite"):
        damaged.add(homes.write(only(laptop.home, f"**/{name}"), b"SQLite format 3\0" + b"?" * 999))

    receipt = laptop.purge(PERSON)
    assert receipt["status"] == "incomplete"
    assert {Path(problem["path"]) for problem in receipt["problems"]} == damaged
    assert traces(laptop.home, "Müller") == []


def test_the_contract_fails_a_scanner_that_misses_a_file(tmp_path):
    class Careless(TestGoose):
        def write_home(self, home):
            super().write_home(home)
            homes.write(home / ".goose-backup/notes.md", homes.NOTE)

    with pytest.raises(AssertionError, match="still in"):
        Careless().test_purge_erases_the_person_and_nobody_else(tmp_path)
