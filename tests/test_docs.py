"""The reference of commands is built from their help: `python -m tests.test_docs` rewrites it."""

import re

from typer.testing import CliRunner

from memcat.cli.app import build
from memcat.cli.command_list import NAMES
from tests.support.needs import REPOSITORY

PAGE = REPOSITORY / "docs/commands.md"
HEAD = """# Commands

Built from `--help` by `python -m tests.test_docs`. Options follow the command. With `--json`,
standard output is one JSON object, and progress goes to standard error. 3 beats 1 among exit codes.
"""


def helps(app, words=()):
    result = CliRunner().invoke(app, [*words, "--help"], prog_name="memcat", terminal_width=100)
    assert result.exit_code == 0, result.output
    yield " ".join(["memcat", *words]), result.output.strip()
    for name in re.findall(r"(?m)^  (\S+)", result.output.partition("\nCommands:")[2]):
        yield from helps(app, (*words, name))


def reference():
    pages = helps(build(NAMES))
    return HEAD + "".join(f"\n## {title}\n\n```\n{text}\n```\n" for title, text in pages)


def test_the_reference_has_every_command_and_option():
    # Not the layout, which differs between releases of typer.
    def outline(text):
        return re.findall(r"(?m)^## .*|^  (?:-\w, )?--[\w-]+", text)

    assert outline(PAGE.read_text(encoding="utf-8")) == outline(reference())


def test_links_lead_somewhere():
    for page in (REPOSITORY / "README.md", *PAGE.parent.glob("*.md")):
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
        for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
            assert (page.parent / link).exists(), f"{page.name}: {link}"


def test_the_architecture_names_real_files():
    page = (PAGE.parent / "architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`(\w+/[\w/]+\.(?:py|c))`", page)
    missing = [
        p for p in paths if not any((REPOSITORY / top / p).exists() for top in ("memcat", ""))
    ]
    assert paths and not missing


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
