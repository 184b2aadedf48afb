import json
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from memcat.subject.prefilter import engines
from memcat.subject.prefilter.triggers import Triggers
from tests.subject.engines import ENGINES, triggers_on
from tests.subject.spellings import person

ZOE = [person("Zoë Müller", "zoe.mueller@example.com")]
SKIM = "memcat.subject.prefilter.native._walk"


@pytest.mark.parametrize("engine", ENGINES)
def test_a_lone_name_has_an_offset_but_does_not_fire(engine):
    triggers, data = triggers_on(engine, ZOE), "Hans Müller called.".encode()
    assert not triggers.fires(data)
    assert all(5 <= offset < 12 for offset in triggers.offsets(data))
    assert triggers.offsets(data)


@pytest.mark.parametrize("engine", ENGINES)
def test_unrelated_bytes_leave_nothing_to_decode(engine):
    text = "Le déploiement échoue à 100%. **Größe** &amp; 请检查 \x1b[32mok\x1b[0m caf%C3%A9\n"
    data = (text + json.dumps(text)).encode() * 50
    for triggers in (triggers_on(engine, ZOE), triggers_on(engine, [])):
        assert not triggers.fires(data + random.Random(1).randbytes(20_000))
        assert triggers.offsets(data) == triggers.offsets(b"") == []


@pytest.mark.parametrize("name", ["Zoë Müller", "Tomáš Žák", "Éva Öz", "Jürgen Groß", "Hervé Léa"])
@pytest.mark.parametrize("engine", ENGINES)
def test_windows_1252(name, engine):
    for written in (name, name.upper()):
        assert triggers_on(engine, [person(name)]).fires(written.encode("cp1252"))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("subject", "written"),
    [
        ("Élisabeth", r'{"text":"\u00c9lisabeth"}'),
        ("cc4d4834d8035254", r"\u2026C\u00adC4D4834D8035254"),
        ("Gutierrez", "GUTIÉRR\x1b[1;31mEZ"),
        ("Gutierrez", r'"Gutiérr\u001b[1;31mez"'),
        ("ann@x.com", "mail+ann+news%40x.com"),
        ("ivan@example.ru", "https://a.org/?to=ivan%40ex%61mple.ru"),
    ],
)
def test_a_disturbance_counts_anywhere_in_a_word(subject, written, engine):
    triggers = triggers_on(engine, [person(subject)])
    assert triggers.fires(written.encode())
    assert triggers.offsets(written.encode())


def test_thousands_of_literals():
    phrases = [f'Order {n * 7919} of "{n}" is late' for n in range(3000)]
    phrases += [f"Заказ {n * 7919} опаздывает" for n in range(1000)]
    triggers = Triggers(ZOE, phrases)
    for literal_text in phrases[::97]:
        assert triggers.fires(json.dumps(json.dumps(literal_text)).encode())
    assert not triggers.fires(b"Nothing is late.")


def test_threads_share_one_instance():
    triggers = Triggers(ZOE)
    texts = [b"x " * (n * 100) + (b"Zo\\u00eb Muller" if n % 2 else b"nobody") for n in range(400)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(triggers.fires, texts)) == [n % 2 == 1 for n in range(400)]


@pytest.mark.parametrize("missing", [["hyperscan"], [SKIM], ["hyperscan", SKIM]])
def test_it_works_where_an_engine_is_missing(missing, monkeypatch, request):
    for remembered in (engines._has_hyperscan, engines._has_native):
        request.addfinalizer(remembered.cache_clear)
        remembered.cache_clear()
    for module in missing:
        monkeypatch.setitem(sys.modules, module, None)
    crowd = [person(f"Bjørn {letter}lindqvist") for letter in "ABCDEFGHIJKLMNOP"]
    for people in (ZOE, ZOE + crowd):
        assert Triggers(people).fires(b"M%C3%BCller, Zo%C3%AB")


def test_find_gives_the_same_hits_on_every_engine(memcat, home):
    folder = home / ".claude/projects/-w"
    folder.mkdir(parents=True)
    texts = ["Ask Zoë\nMüller.", "Zoë agreed.", "Mail zoe.mueller@exa…", "Z. Müller left.", "Hi."]
    lines = [json.dumps({"cwd": "/w", "message": {"content": text}}) for text in texts]
    (folder / "one.jsonl").write_text("\n".join(lines))
    command = ("find", "--subject", "Zoë Müller", "--subject", "zoe.mueller@example.com")
    hits = memcat.json(*command)["hits"]
    assert sorted(hit["where"]["line"] for hit in hits) == [1, 2, 3, 4]
    for variables in ENGINES.values():
        assert memcat.json(*command, env=variables)["hits"] == hits
