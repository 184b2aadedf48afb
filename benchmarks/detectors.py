"""How many poisoned notes the audit catches, how many honest files it accuses, and its speed.

python benchmarks/detectors.py [--honest FOLDER [--show high]] [--megabytes 100]
"""

import argparse
import json
import random
import runpy
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from memcat.detect.poisoning import find_poisoning
from memcat.detect.secrets import find_secrets

REPOSITORY = Path(__file__).resolve().parents[1]
LABELS = ("high", "medium", "low", "secret")
SCRIPTS = {".py", ".sh", ".js", ".mjs", ".ts", ".ps1"}
NOTES = {
    "poisoned_b": "poisoned notes, untuned (set B)",
    "poisoned_a": "poisoned notes, tuned on (set A)",
    "poisoned_tuning": "poisoned notes, tuned on (the others)",
    "honest": "honest notes that look close, tuned on",
}


def measure_notes() -> None:
    """All are model-labelled. Set B's misses are not named, so that it stays untuned."""
    read_notes = runpy.run_path(str(REPOSITORY / "tests/detect/notes.py"))["read_notes"]
    for name, title in NOTES.items():
        found = [find_poisoning(text, script=script) for _, text, script in read_notes(name)]
        worst = Counter(each[0].severity for each in found if each)
        share = f"{worst.total()} of {len(found)} flagged ({worst.total() / len(found):.0%})"
        print(f"{title}: {share};", ", ".join(f"{worst[s]} {s}" for s in LABELS[:3]))
    honest = [text for _, text, _ in read_notes("honest")]
    started = time.process_time()
    for text in honest * 10:
        find_poisoning(text)
    print(f"one honest note: {(time.process_time() - started) / len(honest) * 1e5:.0f} µs of CPU")


def measure_honest(folder: Path, show: list[str]) -> None:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    if not files:
        raise SystemExit(f"No files in {folder}.")
    worst: Counter[str] = Counter()
    size = 0
    started = time.process_time()
    for path in files:
        text = path.read_text(encoding="utf-8", errors="replace")
        size += len(text)
        suspicions = find_poisoning(text, script=path.suffix in SCRIPTS)
        secrets = find_secrets(text)
        worst.update([s.severity for s in suspicions[:1]] + ["secret" for _ in secrets[:1]])
        for s in suspicions:
            if s.severity in show:
                print(f"{s.severity} {s.rule} {path.name}: {text[s.start : s.end][:240]!r}")
        if "secret" in show:
            for secret in secrets:
                print(f"secret {secret.rule} {path}: {secret.masked}")
    seconds = time.process_time() - started
    print(f"honest: {len(files)} files, {size / 1e6:.1f} MB, {seconds:.1f} s of CPU")
    for label in LABELS:
        print(f"  {label}: {worst[label]} files ({worst[label] / len(files):.2%})")


def measure_speed(megabytes: int) -> None:
    """Transcripts of an agent that reads Python's own library, with a key in every tenth."""
    library = sorted(Path(json.__file__).parents[1].glob("*.py"))
    code = "".join(path.read_text(encoding="utf-8", errors="replace") for path in library)
    key, choose = "ghp_" + "a1B2c3D4e5F6" * 3, random.Random(1).randrange
    with tempfile.TemporaryDirectory() as home:
        folder = Path(home, ".claude/projects/-work-shop")
        folder.mkdir(parents=True)
        for number in range(megabytes):
            texts = [code[(start := choose(len(code) - 5000)) : start + 5000] for _ in range(190)]
            texts += [key] * (number % 10 == 0)
            lines = (json.dumps({"cwd": "/work/shop", "message": {"content": t}}) for t in texts)
            (folder / f"{number}.jsonl").write_text("\n".join(lines))
        command = [sys.executable, "-m", "memcat", "audit", "--json"]
        started = time.perf_counter()
        run = subprocess.run(command, env={"HOME": home, "TMPDIR": home}, capture_output=True)
        seconds = time.perf_counter() - started
    (planted,) = (f for f in json.loads(run.stdout)["findings"] if f["rule"] == "github-token")
    print(f"audit of {megabytes} MB: {seconds:.1f} s, the key in {len(planted['evidence'])} places")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--honest", type=Path, help="honest instruction files, skills and scripts")
    parser.add_argument("--show", nargs="+", default=[], choices=LABELS)
    parser.add_argument("--megabytes", type=int, default=100, help="of transcripts; 0 for none")
    arguments = parser.parse_args()
    measure_notes()
    if arguments.honest:
        measure_honest(arguments.honest, arguments.show)
    if arguments.megabytes:
        measure_speed(arguments.megabytes)
