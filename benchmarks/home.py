"""Builds a seeded home that is shaped like real ones, with known people planted in it.

Prose and code come from Python's own standard library, so that the text has the escapes, signs
and word frequencies of real conversations.
"""

import base64
import json
import random
import sqlite3
import sysconfig
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from pydoc_data.topics import topics

import zstandard
from mimesis import Locale, Person

NAME, ADDRESS = "Zoë Müller", "zoe.mueller@example.com"
SHORT, CYRILLIC, PHONE, FREQUENT = "Li Wu", "Иван Петров", "+1 415 555 0134", "Tomás Okafor"
FREQUENT_PER_GIGABYTE = 20_000
FOLLOWED = {"Phone": "+49 30 5550 1234", "Customer number": "K-77120"}
_NAMES = Person(Locale.DE, seed=1)
BATCH = list(dict.fromkeys(f"{_NAMES.first_name()} {_NAMES.surname()}" for _ in range(1100)))[:1000]

SPELLINGS = {
    NAME: (NAME, "ZOE MUELLER", "Müller, Zoë", "Zo%C3%AB%20M%C3%BCller", ADDRESS),
    SHORT: (SHORT, "li.wu", "Wu, Li"),
    CYRILLIC: (CYRILLIC, CYRILLIC.upper()),
    PHONE: (PHONE, "(415) 555-0134", "+14155550134"),
}
FOREIGN = (
    "Le déploiement a échoué après la dernière mise à jour ; vérifie les paramètres.",
    "Die Prüfung läuft täglich, größere Änderungen müssen zuerst in die Warteschlange.",
    "La configuración del módulo de facturación cambió según la última revisión.",
    "Zażółć gęślą jaźń, a potem sprawdź połączenie z bazą.",
    "Kiểm tra lại cấu hình trước khi triển khai phiên bản mới.",
    "Проверь настройки сервера и перезапусти сборку после обеда.",
    "请先检查数据库连接，然后重新运行测试并记录结果。",
    "設定ファイルを確認してから、もう一度デプロイしてください。",
    "Done ✅ — the café’s naïve résumé parser → fixed 🎉",
)
# Shares of the size before compression.
MIXED = {"claude": 0.62, "codex": 0.2, "compressed": 0.08, "tool-result": 0.05, "database": 0.05}
TRANSCRIPTS = {"claude": 0.75, "codex": 0.25}
PICTURE_SHARE = 0.1


class Writer:
    def __init__(self, home: Path, seed: int = 1) -> None:
        self.home, self.random = home, random.Random(seed)
        self.planted: Counter[str] = Counter()
        library = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
        self._code = "".join(path.read_text("utf-8") for path in library)
        self._prose = "".join(topics[name] for name in sorted(topics))
        self.texts = [self._text() for _ in range(8000)]
        self._quoted = [self._quote(text) for text in self.texts]
        self._picture = base64.b64encode(self.random.randbytes(3 << 20))

    def fill(self, size: int, shares: dict[str, float]) -> None:
        """Each person of `SPELLINGS` is in 1% of the files, as are those of `BATCH` together."""
        sizes = [(kind, each) for kind in shares for each in self._sizes(size * shares[kind])]
        files = [(kind, each) for kind, each in sizes if kind != "database"]
        mentions: list[list[str]] = [[] for _ in files]
        chosen = max(len(files) // 100, 1)
        for person, spellings in SPELLINGS.items():
            for each in self.random.sample(mentions, chosen):
                each += self._plant(person, spellings)
        shared = self.random.sample(mentions, chosen)
        for number in range(max(len(BATCH), chosen * len(SPELLINGS[NAME]))):
            person = BATCH[number % len(BATCH)]
            shared[number % chosen] += self._plant(person, [person])
        crowded = self.random.sample(mentions, max(len(files) // 10, 1))
        for number in range(size * FREQUENT_PER_GIGABYTE // 10**9):
            crowded[number % len(crowded)] += self._plant(FREQUENT, [FREQUENT])
        for (kind, each), sentences in zip(files, mentions, strict=True):
            self.write(kind, each, sentences)
        if "database" in shares:
            self._write_database(int(size * shares["database"]))

    def write(self, kind: str, size: int, sentences: list[str]) -> Path:
        name, project = self._id(), f"/home/dev/work/app{self.random.randrange(40)}"
        claude = self.home / ".claude/projects" / project.replace("/", "-")
        day = self.home / f".codex/sessions/2026/06/{self.random.randrange(10, 30)}"
        path = {
            "claude": claude / f"{name}.jsonl",
            "tool-result": claude / name / "tool-results/output.txt",
            "codex": day / f"rollout-2026-06-10T09-00-00-{name}.jsonl",
            "compressed": day / f"rollout-2026-06-10T09-00-00-{name}.jsonl.zst",
        }[kind]
        path.parent.mkdir(parents=True, exist_ok=True)
        with zstandard.open(path, "wb") if kind == "compressed" else path.open("wb") as file:
            for line in self._lines(kind, name, project, size, sentences):
                file.write(line)
        return path

    def write_mentions(self, person: str, count: int) -> None:
        """Conversations of little else."""
        for _ in range(count // 250):
            self.write("claude", 1, self._plant(person, [person] * 250))

    def write_uses(self, person: str, identifier: str) -> None:
        """A conversation that only following leads to."""
        self.write("claude", 10_000, self._plant(person, [identifier]))

    def write_note(self, person: str, fact: str) -> None:
        path = self.home / ".claude/projects/-home-dev-work-app0/memory/contact.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self._plant_note(person, fact), "utf-8")

    def quote_note(self, person: str, fact: str) -> None:
        message = {"role": "user", "content": self._plant_note(person, fact)}
        with self.write("claude", 10_000, []).open("a", encoding="utf-8") as file:
            print(json.dumps({"type": "user", "message": message}), file=file)

    def _plant_note(self, person: str, fact: str) -> str:
        self.planted[person] += 1
        return f"---\nname: {person}\n---\n\n{fact}\n"

    def _lines(
        self, kind: str, name: str, project: str, size: int, sentences: list[str]
    ) -> Iterator[bytes]:
        if kind in ("codex", "compressed"):
            meta = {"type": "session_meta", "payload": {"id": name, "cwd": project}}
            yield json.dumps(meta).encode() + b"\n"
        places = sorted((self.random.randrange(size) for _ in sentences), reverse=True)
        waiting, written = list(sentences), 0
        while written < size or waiting:
            index = self.random.randrange(len(self.texts))
            text, quoted = self.texts[index], self._quoted[index]
            if places and places[-1] <= written:
                places.pop()
                text = f"{text[:200]}\n\n{waiting.pop()}\n\n{text[200:600]}"
                quoted = self._quote(text)
            elif self.random.random() < PICTURE_SHARE * 3000 / 300_000:
                start = 4 * self.random.randrange(500_000)
                quoted = b'"data:image/png;base64,%s"' % self._picture[start : start + 300_000]
            line = self._line(kind, name, project, quoted) or text.encode() + b"\n"
            written += len(line)
            yield line

    def _line(self, kind: str, name: str, project: str, quoted: bytes) -> bytes:
        when = f'"timestamp":"2026-06-10T09:{self.random.randrange(10, 60)}:07.418Z"'
        if kind == "tool-result":
            return b""
        if kind == "claude":
            head = (
                f'{{"parentUuid":"{self._id()}","type":"user","message":{{"role":"user","content":'
            )
            tail = f'}},"uuid":"{self._id()}",{when},"cwd":"{project}","sessionId":"{name}"}}\n'
        else:
            head = f'{{{when},"type":"response_item","payload":{{"type":"message","role":"user",'
            head += f'"id":"msg_{self._id()}","content":[{{"type":"input_text","text":'
            tail = "}]}}\n"
        return head.encode() + quoted + tail.encode()

    def _write_database(self, size: int) -> None:
        with closing(sqlite3.connect(self.home / ".codex/logs_2.sqlite")) as database, database:
            database.execute(
                "CREATE TABLE logs (id INTEGER PRIMARY KEY, ts INTEGER, level TEXT, target TEXT,"
                " feedback_log_body TEXT, thread_id TEXT)"
            )
            while size > 0:
                text = self.random.choice(self.texts)
                size -= len(text)
                row = (1781082000 + self.random.randrange(10**6), text, self._id())
                database.execute("INSERT INTO logs VALUES (NULL, ?, 'INFO', 'core', ?, ?)", row)

    def _plant(self, person: str, spellings: tuple[str, ...] | list[str]) -> list[str]:
        self.planted[person] += len(spellings)
        return [f"Ticket {self.random.randrange(10**6)} went to {s} today." for s in spellings]

    def _sizes(self, total: float) -> Iterator[int]:
        while total > 0:
            size = int(min(self.random.lognormvariate(12.3, 1.3), 60e6, total)) + 2000
            total -= size
            yield size

    def _text(self) -> str:
        source = self.random.choice((self._code, self._prose))
        size = int(min(self.random.lognormvariate(7.1, 1.2), 60_000)) + 20
        start = self.random.randrange(len(source) - size)
        text = source[start : start + size]
        if self.random.random() < 0.25:
            text = f"{self.random.choice(FOREIGN)} {text}"
        if self.random.random() < 0.02:
            text += "\n\x1b[32mpassed\x1b[0m https://example.org/search?q=caf%C3%A9%20menu"
        return text

    def _quote(self, text: str) -> bytes:
        """Some tools answer in JSON of their own, which escapes all but ASCII."""
        if self.random.random() < 0.1:
            text = json.dumps({"output": text, "exit_code": 0})
        return json.dumps(text, ensure_ascii=False).encode()

    def _id(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))
