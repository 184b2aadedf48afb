"""The manual stays true: its examples run, its commands parse and its links lead somewhere.

| A block that starts with | Is |
|---|---|
| ```console | Run. All of a page's blocks share one fresh demo home, and the output must match |
| ```console needs=vendor | Only parsed. It says what is missing: a vendor, an agent, S3… |
| ```sh needs=agent | The same, for commands without their output |
| ```yaml | Loaded as a policy file, unless it is marked `not-policy` |
| ```python | Run in the demo home, unless it is marked `needs=…` |
| ```csv file=people.csv | Written to that path in the demo home, in any language |

In output, `…` stands for what is left out. Ids, times, sizes and the width of blanks may differ,
and the home is /home/dev. A command may use an id that the page has shown before. One that fails
must show some of its output. `memcat serve` goes on in the background, and `export` lasts for the
page. A table of "Before" and "After" is checked with a purge of Ann Lee.

`MEMCAT_TEST_REWRITE=1 pytest tests/test_docs.py -k PAGE` replaces each output that is wrong.
`python -m tests.test_docs` rewrites the reference of commands from their help.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from contextlib import closing
from functools import cache

import pytest
import typer.main

from memcat.cli.app import build
from memcat.cli.command_list import NAMES
from memcat.cli.demo_home import build_home
from memcat.policy.loading import PolicyReader
from memcat.subject import Identifier, Matcher
from tests.support.manual.pages import Page
from tests.support.manual.replay import Replay, Step, matches, steps_of
from tests.support.needs import REPOSITORY, need_program

REWRITE = bool(os.environ.get("MEMCAT_TEST_REWRITE"))
REFERENCE = REPOSITORY / "docs/commands.md"
HEAD = """# Commands

This is the `--help` of every command. Options follow the command's name. With `--json`, standard
output is one JSON object, and progress goes to standard error. [Terms](terms.md) explains the words
and the exit codes. `python -m tests.test_docs` rebuilds this page.
"""
PATHS = [REPOSITORY / "README.md", *sorted(REFERENCE.parent.glob("*.md"))]
each_page = pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
page_at = cache(Page)


@cache
def command_line():
    command = typer.main.get_command(build(NAMES))
    return command.context_class(
        command, info_name="memcat", terminal_width=100, **command.context_settings
    )


def subcommand(parent, name):
    command = parent.command.commands[name]
    return command.context_class(command, parent, name, **command.context_settings)


def helps(context):
    yield context.command_path, context.get_help().strip()
    commands = getattr(context.command, "commands", {})
    for name in commands if context.parent else NAMES:
        if not commands[name].hidden:
            yield from helps(subcommand(context, name))


def reference():
    pages = helps(command_line())
    return HEAD + "".join(f"\n## {title}\n\n```\n{text}\n```\n" for title, text in pages)


def test_the_reference_has_every_command_and_option():
    # Not the layout, which differs between releases of typer.
    def outline(text):
        return re.findall(r"(?m)^## .*|^  (?:-\w, )?--[\w-]+", text)

    assert outline(REFERENCE.read_text(encoding="utf-8")) == outline(reference())


@pytest.fixture
def replay(memcat):
    with closing(Replay(memcat)) as replay:
        yield replay


@each_page
def test_examples_print_what_the_page_shows(path, replay, memcat, home):
    page, corrections = page_at(path), []
    build_home(home)
    for block in page.blocks():
        if "needs" in block.marks:
            continue
        if "file" in block.marks:
            file = home / block.marks["file"].removeprefix("~/")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(block.text, encoding="utf-8")
        elif block.language == "python":
            command = [sys.executable, "-c", block.text]
            subprocess.run(command, env=memcat.environment(), check=True, timeout=60)
        elif block.language == "console":
            need_program("sh")
            true_text = "".join(str(replay.run(step)) for step in steps_of(block.text))
            assert REWRITE or block.text == true_text, f"line {block.lines.start}"
            corrections.append((block, true_text))
    if REWRITE:
        page.rewrite(corrections)


@pytest.mark.parametrize(
    ("shown", "printed", "is_true"),
    [
        ("68e1a40a878d  2026-12-26  1.8 kB", "0123456789ab 2027-01-01 643 B", True),
        ("One\n…\nFour, …", "One\nTwo\nThree\nFour, five", True),
        ("7 hits erased.", "6 hits erased.", False),
        ("One", "One\nTwo", False),
        ("One …", "One more\nTwo", False),
        ("Two\n…\nOne", "One\nTwo", False),
        ("68e1a40a878d", "Nothing", False),
        ("", "An error", False),
    ],
)
def test_only_what_varies_may_differ(shown, printed, is_true):
    assert bool(matches(shown, printed)) == is_true


@pytest.mark.parametrize(
    ("command", "shown"),
    [("echo Two", "One\n"), ("false", "…\n"), ("memcat scan --no-such-option", "…\n")],
)
def test_a_wrong_example_is_noticed(command, shown, replay):
    need_program("sh")
    assert replay.run(Step(command, shown)) != Step(command, shown)


def test_a_purge_turns_each_before_into_its_after(memcat, home):
    rows = [row for path in PATHS for row in page_at(path).rows("Before", "After")]
    texts = [[cell.strip("`").replace("<br>", "\n") for cell in row] for row in rows]
    chats = {home / f"chats/{n}.json": pair for n, pair in enumerate(texts)}
    (home / "chats").mkdir()
    for chat, (before, _) in chats.items():
        chat.write_text(json.dumps({"role": "user", "content": before}))
    store = {"name": "chats", "type": "folder", "path": "~/chats", "kind": "transcript"}
    memcat.configure(stores=[store])

    memcat("purge", "Ann Lee", "--yes")

    left = [json.loads(chat.read_text())["content"] for chat in chats]
    assert left == [after for _, after in texts] != []


PEOPLE_OF_THE_SPELLINGS = [
    ["Zoë Müller", "zoe.mueller@example.com", "+49 30 901820", "cust-4821"],
    ["Sean O'Brien"],
    ["ann@x.com"],
    ["Ludwig van Beek"],
    ["Katherine Brennan"],
    ["Aino Virtanen"],
    ["Ewa Kowalska"],
    ["Иван Петров"],
    ["Mark Price"],
]


def test_each_spelling_is_found_as_its_table_says():
    matcher = Matcher([list(map(Identifier.parse, each)) for each in PEOPLE_OF_THE_SPELLINGS])
    page = page_at(REFERENCE.parent / "matching.md")
    certain = [("certain", examples) for _, examples in page.rows("Spelling", "Examples")]
    possible = [(rule.strip("`"), examples) for rule, examples in page.rows("Rule", "Examples")]
    assert certain and possible
    for verdict, examples in certain + possible:
        for example in re.findall("`(.+?)`", examples):
            found = matcher.find(example)
            verdicts = {m.rule if m.certainty == "possible" else m.certainty for m in found}
            assert verdict in verdicts, example


def calls_in(script):
    """The arguments of each `memcat` in a shell script."""
    for line in script.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        call, starts_a_command = None, True
        for word in [*lexer, ";"]:
            if re.fullmatch(r"[();<>|&]+", word):
                if call is not None:
                    yield call
                call, starts_a_command = None, True
            elif call is not None:
                call.append(word)
            elif starts_a_command and word.rpartition("/")[2] == "memcat":
                call = []
            else:
                starts_a_command = "=" in word


def command_of(words):
    """The context of the command that the first words name, and the other words."""
    context = command_line()
    while words and re.match("[a-z]", words[0]) and hasattr(context.command, "commands"):
        if words[0] not in context.command.commands and context.parent:
            break
        context, words = subcommand(context, words[0]), words[1:]
    return context, words


@each_page
def test_the_command_line_takes_what_is_not_run(path):
    for block in page_at(path).blocks("sh", "console"):
        script = block.text
        if block.language == "console":
            script = "\n".join(step.command for step in steps_of(script))
        for call in calls_in(script):
            is_run_or_excused = block.language == "console" or "needs" in block.marks
            assert is_run_or_excused, f"Show its output, or say what it needs: {call}"
            context, words = command_of(call)
            if context.parent and "--help" not in words:
                context.command.make_context(context.info_name, words, context.parent)


@each_page
def test_commands_in_prose_have_the_options_that_it_names(path):
    for span in page_at(path).code_spans():
        words = span.split()
        if words[0] == "memcat":
            words = words[1:]
        elif words[0] not in NAMES:
            continue
        context, words = command_of(words)
        parameters = context.command.get_params(context)
        known = {name for each in parameters for name in (*each.opts, *each.secondary_opts)}
        assert {word for word in words if re.fullmatch(r"--[\w-]+", word)} <= known, span


@each_page
def test_yaml_examples_are_policy_files(path, home):
    for block in page_at(path).blocks("yaml"):
        if "not-policy" not in block.marks:
            reader = PolicyReader(home / "catalog.yaml", block.text)
            reader.entries(reader.policy_file(), {})


@each_page
def test_links_lead_somewhere(path):
    for link in page_at(path).links():
        name, _, anchor = link.partition("#")
        target = (path.parent / name).resolve() if name else path
        assert target.exists(), link
        assert not anchor or anchor in page_at(target).anchors(), link


def test_the_readme_names_each_extra_that_a_user_may_need():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = {name for name, packages in project["optional-dependencies"].items() if packages}
    rows = page_at(REPOSITORY / "README.md").rows("Extra")
    named = {name for (cell,) in rows for name in re.findall(r"`(\w+)`", cell)}
    assert named == extras - {"test", "dev", "integration"}


def test_the_architecture_names_real_files():
    page = (REFERENCE.parent / "architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`(\w+/[\w/]+\.(?:py|c))`", page)
    missing = [
        p for p in paths if not any((REPOSITORY / top / p).exists() for top in ("memcat", ""))
    ]
    assert paths and not missing


if __name__ == "__main__":
    REFERENCE.write_text(reference(), encoding="utf-8")
