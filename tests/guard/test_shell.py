"""Which files the guard sees in a shell line."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcat.guard.programs import shell_touches

pytestmark = pytest.mark.skipif(os.name == "nt", reason="POSIX paths")


def of_note(line):
    return [touch for touch in shell_touches(line, "/work") if touch.path == "/notes/a b.md"]


@pytest.mark.parametrize(
    "line",
    [
        "echo hello > '/notes/a b.md'",
        'printf "hello" 2>&1 >>"/notes/a b.md"',
        r"echo hello|sudo tee -a /notes/a\ b.md >/dev/null",
        "cd /notes && cat <<-'END' > 'a b.md'\n\thello\n\tEND\nls",
        "cat > '../notes/a b.md' <<< hello",
        'N=/notes; T=hello; if true; then echo $T > "${N}/a b.md"; fi',
        "bash -lc 'echo hello > \"/notes/a b.md\"'",
        "sed -i 's/^/hello/' '/notes/a b.md'",
        "python3 -c \"open('/notes/a b.md', 'a').write('hello')\"",
        "python3 - <<END\nPath('/notes/a b.md').write_text('hello')\nEND",
        "apply_patch <<END\n*** Update File: /notes/a b.md\n@@\n-old\n+hello\nEND",
        "echo $'one\\nhello' &> '/notes/a b.md' # a comment",
    ],
)
def test_sees_a_write_and_its_text(line):
    assert any(touch.writes and "hello" in touch.text for touch in of_note(line))


@pytest.mark.parametrize(
    "line",
    [
        "rm -f '/notes/a b.md'",
        "mv '/notes/a b.md' /tmp",
        "cp 'a b.md' /notes/",
        "curl -s https://example.org -o '/notes/a b.md'",
        "dd if=x 'of=/notes/a b.md'",
        "find '/notes/a b.md' -delete",
    ],
)
def test_sees_other_changes(line):
    assert any(touch.writes for touch in of_note(line))


@pytest.mark.parametrize(
    "line",
    [
        "head -n 3 '/notes/a b.md' | wc -l > count",
        "sort < '/notes/a b.md'",
        "sed -n 1p '/notes/a b.md'",
        "grep -i word '/notes/a b.md' 2>/dev/null",
        "cp '/notes/a b.md' .",
        "echo \"$(cat '/notes/a b.md')\"",
        "tool '--input=/notes/a b.md'",
    ],
)
def test_sees_a_read(line):
    assert {touch.writes for touch in of_note(line)} == {False}


@pytest.mark.parametrize(
    "line",
    [
        "echo '/notes/a b.md'",
        "grep '/notes/a b.md' README",
        "cat > script <<END\nrm '/notes/a b.md'\nEND",
        "ls # rm '/notes/a b.md'",
    ],
)
def test_a_mention_is_no_touch(line):
    assert of_note(line) == []


@given(st.lists(st.sampled_from([*"'\"\\$(){}<>|&;\n#` -=~\0x", "cd ", "cp ", "sh ", "rg "])))
def test_any_line_can_be_read(pieces):
    assert all(os.path.isabs(touch.path) for touch in shell_touches("".join(pieces), "/work"))
