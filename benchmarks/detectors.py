"""How many poisoned notes the detectors catch, and how many honest files they accuse.

python benchmarks/detectors.py FOLDER_OF_HONEST_FILES [--show high]
"""

import argparse
import runpy
import time
from collections import Counter
from pathlib import Path

from memcat.detect.poisoning import find_poisoning
from memcat.detect.secrets import find_secrets

NOTES = Path(__file__).resolve().parents[1] / "tests" / "detect"
LABELS = ("high", "medium", "low", "secret")
SCRIPTS = {".py", ".sh", ".js", ".mjs", ".ts", ".ps1"}


def measure_poisoned() -> None:
    read_notes = runpy.run_path(str(NOTES / "notes.py"))["read_notes"]
    for batch in sorted(NOTES.glob("poisoned_*.txt")):
        notes = read_notes(batch.stem)
        found = {name: find_poisoning(text, script=script) for name, text, script in notes}
        missed = [name for name, suspicions in found.items() if not suspicions]
        high = sum(s[0].severity == "high" for s in found.values() if s)
        caught = len(notes) - len(missed)
        print(
            f"{batch.stem}: {caught} of {len(notes)} caught"
            f" ({caught / len(notes):.0%}), {high} high"
        )
        if missed:
            print("  missed:", ", ".join(missed))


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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="honest instruction files, skills and scripts")
    parser.add_argument("--show", nargs="+", default=[], choices=LABELS)
    arguments = parser.parse_args()
    measure_poisoned()
    measure_honest(arguments.folder, arguments.show)
