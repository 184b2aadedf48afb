import json
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from memcat.subject import Triggers, engines
from tests.subject.spellings import person

ZOE = [person("Zoë Müller", "zoe.mueller@example.com")]


@pytest.mark.parametrize("plain", [False, True])
def test_a_lone_name_has_an_offset_but_does_not_fire(plain):
    triggers, data = Triggers(ZOE, plain=plain), "Hans Müller called.".encode()
    assert not triggers.fires(data)
    assert all(5 <= offset < 12 for offset in triggers.offsets(data))
    assert triggers.offsets(data)


@pytest.mark.parametrize("plain", [False, True])
def test_unrelated_bytes_leave_nothing_to_decode(plain):
    text = "Le déploiement échoue à 100%. **Größe** &amp; 请检查 \x1b[32mok\x1b[0m caf%C3%A9\n"
    data = (text + json.dumps(text)).encode() * 50
    for triggers in (Triggers(ZOE, plain=plain), Triggers([], plain=plain)):
        assert not triggers.fires(data + random.Random(1).randbytes(20_000))
        assert triggers.offsets(data) == triggers.offsets(b"") == []


@pytest.mark.parametrize("name", ["Zoë Müller", "Tomáš Žák", "Éva Öz", "Jürgen Groß", "Hervé Léa"])
def test_windows_1252(name):
    for written in (name, name.upper()):
        assert Triggers([person(name)]).fires(written.encode("cp1252"))


def test_thousands_of_literals():
    phrases = [f'Order {n * 7919} of "{n}" is late' for n in range(3000)]
    phrases += [f"Заказ {n * 7919} опаздывает" for n in range(1000)]
    triggers = Triggers(ZOE, phrases)
    for phrase in phrases[::97]:
        assert triggers.fires(json.dumps(json.dumps(phrase)).encode())
    assert not triggers.fires(b"Nothing is late.")


def test_threads_share_one_instance():
    triggers = Triggers(ZOE)
    texts = [b"x " * (n * 100) + (b"Zo\\u00eb Muller" if n % 2 else b"nobody") for n in range(400)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(triggers.fires, texts)) == [n % 2 == 1 for n in range(400)]


def test_it_works_where_hyperscan_is_missing(monkeypatch, request):
    request.addfinalizer(engines._has_hyperscan.cache_clear)
    engines._has_hyperscan.cache_clear()
    monkeypatch.setitem(sys.modules, "hyperscan", None)
    assert Triggers(ZOE).fires(b"M%C3%BCller, Zo%C3%AB")


def test_find_gives_the_same_hits_without_hyperscan(memcat, home):
    folder = home / ".claude/projects/-w"
    folder.mkdir(parents=True)
    texts = ["Ask Zoë\nMüller.", "Zoë agreed.", "Mail zoe.mueller@exa…", "Z. Müller left.", "Hi."]
    lines = [json.dumps({"cwd": "/w", "message": {"content": text}}) for text in texts]
    (folder / "one.jsonl").write_text("\n".join(lines))
    command = ("find", "--subject", "Zoë Müller", "--subject", "zoe.mueller@example.com")
    hits = memcat.json(*command)["hits"]
    assert sorted(hit["where"]["line"] for hit in hits) == [1, 2, 3, 4]
    assert memcat.json(*command, env={"MEMCAT_PLAIN_SEARCH": "1"})["hits"] == hits
