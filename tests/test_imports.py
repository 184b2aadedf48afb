"""Imports can be followed by reading: none goes by a string, and none comes back."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

from memcat.cli import command_list, commands

ROOT = Path(__file__).parent.parent
BY_STRING = re.compile(r"\bimport_module\b|\b__import__\(")


def test_no_module_imports_itself_through_others():

    graph = grimp.build_graph("memcat", cache_dir=None)  # with late and typing-only imports
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}

    assert "memcat.api" in TopologicalSorter(imports).static_order()  # raises with the circle


def test_nothing_is_imported_by_a_string():
    files = [*ROOT.glob("memcat/**/*.py"), *ROOT.glob("scanners/**/*.py")]

    assert [file for file in files if BY_STRING.search(file.read_text("utf-8"))] == []


def test_every_command_is_listed():
    files = Path(commands.__file__).parent.glob("[!_]*.py")
    loaded = [Path(command_list.load(name).__file__) for name in command_list.NAMES]

    assert sorted(loaded) == sorted(files)
