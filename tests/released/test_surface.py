"""Whatever a release offered is still there. Additions are fine."""

import pytest

from tests.released import surface
from tests.released.world import read_json


@pytest.mark.parametrize("part", ["commands", "outputs"])
def test_the_command_line_keeps_its_flags_exit_codes_and_fields(release, known, part):
    released = set(read_json(release / "surface.json")[part])
    assert sorted(released - set(getattr(surface, part)())) == []


def test_programs_and_scanners_keep_their_names(release):
    released = set(read_json(release / "surface.json")["entry_points"])
    assert sorted(released - set(surface.entry_points())) == []


def test_python_callers_keep_working(release):
    released = set(read_json(release / "surface.json")["python_names"])
    now = set(surface.python_names())
    assert sorted(fact for fact in released - now if " needs " not in fact) == []
    newly_needed = [fact for fact in now - released if " needs " in fact]
    assert [fact for fact in newly_needed if fact.split()[0] in released] == []
