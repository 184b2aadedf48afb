"""The real agents are shown pictures. Hers go, and the conversation resumes with the other."""

import random
import struct
import zlib

from tests.end_to_end.agents.story import ACME, HER_TRACES, NAME, heard_of_her, her_traces, purge
from tests.support.rig.model import Call

CHART, SCAN, PORTRAIT = (f"{ACME}/{name}.png" for name in ("chart", "scan", "renee-dvorak"))
CAPTION = f"This is the ID card of {NAME}."


def png(seed):
    def chunk(kind, data):
        checksum = zlib.crc32(kind + data)
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", checksum)

    noise = random.Random(seed)
    pixels = zlib.compress(b"".join(b"\0" + noise.randbytes(32 * 3) for _ in range(32)))
    header = struct.pack(">IIBBBBB", 32, 32, 8, 2, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    )


def draw(sandbox):
    sandbox.path(ACME).mkdir(parents=True)
    for path in (CHART, SCAN, PORTRAIT):
        sandbox.path(path).write_bytes(png(path))


def seen(model):
    return list(dict.fromkeys(each for request in model.requests for each in request.pictures))


def purge_and_resume(sandbox, model, agent, *resume, pictures_of_her=2):
    """The model has been shown the chart, and then the pictures of her."""
    chart, *hers = seen(model)
    assert len(hers) == pictures_of_her
    samples = [each[1000:1060] for each in hers]
    assert her_traces(sandbox, samples)

    assert purge(sandbox)["status"] == "complete"
    assert her_traces(sandbox, [*HER_TRACES, *samples]) == []

    sandbox.path(PORTRAIT).unlink()  # an agent may list the project's files
    model.requests.clear()
    model.on("Where were we", "At the chart.")
    assert "At the chart." in agent.ask("Where were we?", *resume, cwd=ACME).out
    assert model.refusals == []
    assert seen(model) == [chart]
    assert heard_of_her(model) == []


def test_claude_code(sandbox, model, claude):
    draw(sandbox)
    model.on("The sales chart", "A rising line.")
    model.on("ID card", "A plastic card.")
    model.on("Open the last", Call("Read", {"file_path": PORTRAIT}), "A portrait.")
    screen = claude.chat(cwd=ACME)
    for number, (path, words, answer) in enumerate(
        [(CHART, "The sales chart.", "A rising line."), (SCAN, CAPTION, "A plastic card.")], 1
    ):
        screen.paste(path)
        screen.wait_for(f"[Image #{number}]")
        screen.enter(f" {words}")
        screen.wait_for(answer)
    screen.enter("Open the last one.")
    screen.wait_for("A portrait.")
    screen.quit("/exit")

    purge_and_resume(sandbox, model, claude, "--continue")
    cached = [path.read_bytes() for path in sandbox.root.glob("tmp/claude-*/**/*.png")]
    assert cached == [png(CHART)]


def test_codex(sandbox, model, codex):
    draw(sandbox)
    model.on("Open the last", Call("view_image", {"path": PORTRAIT}), "A portrait.")
    codex.ask("The sales chart.", f"--image={CHART}", "--", cwd=ACME)
    codex.ask(CAPTION, "resume", "--last", f"--image={SCAN}", "--", cwd=ACME)
    codex.ask("Open the last one.", "resume", "--last", cwd=ACME)

    purge_and_resume(sandbox, model, codex, "resume", "--last")


def test_gemini_cli(sandbox, model, gemini):
    draw(sandbox)
    reads = [Call("read_file", {"file_path": path}) for path in (CHART, PORTRAIT)]
    model.on("Open the last", *reads, "A chart and a portrait.")
    gemini.ask("Open the last two.", cwd=ACME)

    purge_and_resume(sandbox, model, gemini, "--resume", "latest", pictures_of_her=1)


def test_opencode(sandbox, model, opencode):
    draw(sandbox)
    model.on("Open the last", Call("read", {"filePath": PORTRAIT}), "A portrait.")
    opencode.run("run", "The sales chart.", "--file", CHART, cwd=ACME)
    opencode.run("run", f"{CAPTION} Open the last one.", "--continue", "--file", SCAN, cwd=ACME)

    purge_and_resume(sandbox, model, opencode, "--continue")
