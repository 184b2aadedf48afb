"""How well and how fast team memory recalls.

    python -m benchmarks.recall answers LOCOMO.zip [--model Xenova/all-MiniLM-L6-v2]
    python -m benchmarks.recall growth [--postgres]

`answers` takes a zip of LoCoMo's conversations, one JSON file each. `growth` exits with 1 if a
recall among 100,000 memories takes more than three times as long as among 10,000.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import time
import zipfile
from contextlib import ExitStack, closing
from itertools import accumulate

from memcat.server.database import Database
from memcat.server.memory import rows
from memcat.server.memory.bodies import Recall
from memcat.server.memory.indexing import indexed
from memcat.server.memory.search import search
from memcat.server.memory.tables import memories
from tests.support import servers

ADVERSARIAL = 5  # LoCoMo's category of questions that have no answer
SIZES = (10_000, 100_000)
VOCABULARY = [f"w{rank}" for rank in range(1, 20_001)]
RECALLS = {
    "a rare word": {"query": "w15000"},
    "middling words": {"query": "w300 w700 w1500"},
    "a common word": {"query": "w1"},
    "four common words": {"query": "w1 w2 w5 w20"},
    "a filter that matches nothing": {"query": "w1 w2", "filter": {"topic": "none"}},
    "a user who has nothing": {"query": "w1 w2", "user_id": "nobody"},
    "the newest": {"query": "*"},
}


def store(database, name, notes):
    """Each note is its id, its text and its metadata."""
    common = {"store": name, "type": "semantic", "agent_id": "benchmark", "authors": "[]"}
    common |= {"user_id": "", "source": "", "confidence": 1, "version": 1, "created": rows.now()}
    made = [
        {**common, "id": f"{name}-{id}", "content": text, "metadata": json.dumps(metadata)}
        for id, text, metadata in notes
    ]
    with database.write() as connection:
        database.insert_many(connection, memories, [r | {"words": indexed(r)} for r in made])


def turns_in(evidence):
    return re.findall(r"D\d+:\d+", str(evidence))


def observations(conversation):
    for key, speakers in conversation.items():
        if key.endswith("_observation"):
            for facts in speakers.values():
                yield from ((text, turns_in(evidence)) for text, evidence in facts)


def answers(database, arguments):
    questions = []
    with zipfile.ZipFile(arguments.data) as archive:
        for name in (name for name in archive.namelist() if name.endswith(".json")):
            conversation = json.loads(archive.read(name))
            facts = list(observations(conversation))
            store(database, name, [(n, text, {"turns": t}) for n, (text, t) in enumerate(facts)])
            noted = {turn for _, turns in facts for turn in turns}
            for asked in conversation["qa"]:
                evidence = set(turns_in(asked["evidence"]))
                if asked["category"] != ADVERSARIAL and evidence & noted:
                    questions.append((name, Recall(agent_id="", query=asked["question"]), evidence))

    def report(way, *more):
        answered = sum(
            any(evidence & set(m.metadata["turns"]) for m in search(database, name, asked, *more))
            for name, asked, evidence in questions
        )
        print(f"{way}: {answered} of {len(questions)} ({answered / len(questions):.1%})")

    report("words")
    if arguments.model:
        from memcat.server.memory.embedder import Embedder
        from memcat.server.memory.vectors import Vectors

        vectors = Vectors(database, Embedder(arguments.model))
        while vectors.embed_waiting():
            pass
        report("words and meaning", vectors)


def growth(database, _arguments):
    chance, times = random.Random(1), {name: [] for name in RECALLS}
    zipf = list(accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))

    def note(number):
        words = chance.choices(VOCABULARY, cum_weights=zipf, k=14)
        return number, " ".join(words), {"topic": number % 50}

    def milliseconds(asked):
        started = time.perf_counter()
        search(database, "bench", Recall(agent_id="", **asked))
        return (time.perf_counter() - started) * 1000

    if database.is_postgres:  # as just after an import, when the planner knows least
        with database.write() as connection:
            connection.exec_driver_sql("ALTER TABLE memories SET (autovacuum_enabled = off)")
    for start in range(0, SIZES[-1], 5000):
        store(database, "bench", map(note, range(start, start + 5000)))
        if start + 5000 in SIZES:
            for name, asked in RECALLS.items():
                times[name].append(min(milliseconds(asked) for _ in range(25)))
    for name, (small, large) in times.items():
        print(f"{name}: {small:.1f} ms, then {large:.1f} ms ({large / small:.1f} times)")
    return any(large > 3 * small for small, large in times.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("answers", "growth"))
    parser.add_argument("data", nargs="?")
    parser.add_argument("--model")
    parser.add_argument("--postgres", action="store_true")
    arguments = parser.parse_args()
    if arguments.measure == "answers" and not arguments.data:
        parser.error("answers needs the zip file")
    if arguments.model:
        from memcat.server.memory.vector_extensions import choose_sqlite

        choose_sqlite()
    with ExitStack() as stack:
        url = f"sqlite:///{stack.enter_context(tempfile.TemporaryDirectory())}/server.db"
        if arguments.postgres:
            url = stack.enter_context(servers.postgres()).database()
        database = stack.enter_context(closing(Database.open(url)))
        return {"answers": answers, "growth": growth}[arguments.measure](database, arguments)


if __name__ == "__main__":
    sys.exit(main())
