"""Times `find` on texts that would make a careless parser quadratic, at two sizes.

    python -m benchmarks.shapes [--size 100000]

The tests count calls, which does not show a regular expression that backtracks. Exits 1 if four
times the text takes more than eight times the CPU time.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import memcat
from tests.end_to_end.laptop.home import NAME, Claude
from tests.end_to_end.safety.awkward_shapes import awkward_shapes


def cpu_seconds(file_name: str, size: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        os.environ.clear()
        os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "MEMCAT_SYSTEM_DIR"), str(home)))
        Claude(home).note("app", file_name, awkward_shapes(size)[file_name])
        start = time.process_time()
        if not memcat.find(NAME, home=home).hits:
            sys.exit(f"The name in {file_name} was not found.")
        return time.process_time() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="of the smaller text")
    size, worst = parser.parse_args().size, 0.0
    for file_name in awkward_shapes(size):
        cpu_seconds(file_name, 1000)  # loads what its rules need
        small, large = cpu_seconds(file_name, size), cpu_seconds(file_name, 4 * size)
        worst = max(worst, large / small)
        print(f"{file_name:14} {small:6.2f} s {large:6.2f} s {large / small:5.1f} times")
    return int(worst > 8)


if __name__ == "__main__":
    sys.exit(main())
