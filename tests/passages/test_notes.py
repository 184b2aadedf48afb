"""What goes of a note in Markdown."""

import pytest

from tests.passages.erasing import erased, passages

HER = "Miriam Voss"
HIM = "Pavel Novák runs the desk."

GOES = {
    "One.\n\n@ is ill. The rent is late.\n\nTwo.\n": "One.\n\nTwo.\n",
    "One.\n\n@ pays\nlate.\n\nTwo.\n": "One.\n\nTwo.\n",
    "- a\n- @ pays late\n  - by post\n- b\n": "- a\n- b\n",
    "- a\r\n- **@** is ill\r\n- b\r\n": "- a\r\n- b\r\n",
    "\ufeff- @ is ill\n- b\n": "\ufeff- b\n",
    "@: leads QA.\nIs ill.\n\nTwo.\n": "Two.\n",
    "• @ is ill\n• b\n": "• b\n",
    "1. 2024-03-01: Dr. @ fell. Two ribs broke.\n2. b\n": "2. b\n",
    "- Send flowers to @\n- b\n": "- b\n",
    "- @ called.\n- She is ill.\n- make it\n": "- make it\n",
    "@ called.\n\nThe customer is ill. Rent is late.\n\nTwo.\n": "Two.\n",
    "> - @ is ill\n>   - since May\n> - b\n": "> - b\n",
    "**@:**\n- is ill\n- owes 40\n\nTwo.\n": "Two.\n",
    "# T\n## @\nill\n### More\nx\n## Build\nmake\n": "# T\n## Build\nmake\n",
    "## @ (QA lead)\n- Married to Pavel Novák\n## Build\n": "## Build\n",
    "@\n---\nIs ill.\n\nBuild\n---\nmake\n": "Build\n---\nmake\n",
    "## @\n```\n# dose\n20 mg\n```\n## Build\n": "## Build\n",
    "<notes>\n## @\nIs ill.\n## Build\n</notes>\n": "<notes>\n## Build\n</notes>\n",
    "- [QA](miriam-voss.md) — who is ill\n- b\n": "- b\n",
    "@ called. Her debts:\n- rent\n- gas\n": "",
    "- The loan (owed by nobody) ruined @\n- b\n": "- b\n",
    "Use v2. Ask @ about her\nsick pay. Test it.\n": "Use v2. Test it.\n",
}
STAYS = {
    f"@ is ill. {HIM} He starts in May.\n": f"{HIM} He starts in May.\n",
    f"{HIM} @ is ill.\n": f"{HIM}\n",
    f"- @ is ill. {HIM}\n": f"- {HIM}\n",
    f"- @ is ill\n  - since May\n  - {HIM}\n": f"- [erased]\n  - {HIM}\n",
    f"## @\n- is ill\n- {HIM}\n  - daily\n- owes 40\n": f"## [erased]\n- {HIM}\n  - daily\n",
    f"## @\nIs ill.\n\n{HIM}\n\nHe is new.\n": f"## [erased]\n\n{HIM}\n\nHe is new.\n",
    "# @\nIs ill.\n## Pavel Novák\nIs new.\n": "# [erased]\n## Pavel Novák\nIs new.\n",
    "## @ and Pavel Novák\nThe desk is new.\n": "## [erased] and Pavel Novák\nThe desk is new.\n",
    "## Tips from @\n- Run make.\n": "## Tips from [erased]\n- Run make.\n",
    f"# Pay of @\ncwd: /\n- Dock her.\n- {HIM}\n": f"# Pay of [erased]\ncwd: /\n- {HIM}\n",
    "Keep it short. That tip is by @. Use v2.\n": "Keep it short. Use v2.\n",
    "- Steps by @\n  - Run make.\n": "- [erased]\n  - Run make.\n",
    "- @ met Pavel Novák.\n- He runs the desk.\n": "- He runs the desk.\n",
    "~~~~\n~~~\n# @\nmake\n~~~\n~~~~\nTwo.\n": "~~~~\n~~~\n# [erased]\nmake\n~~~\n~~~~\nTwo.\n",
    "One.\n\n    # @\n    make\n\nTwo.\n": "One.\n\n    # [erased]\n    make\n\nTwo.\n",
    "<!--\n# @\n-->\nTwo.\n": "<!--\n# [erased]\n-->\nTwo.\n",
    "> # @\n> Is ill.\n\nTwo.\n": "\nTwo.\n",
    "Run /srv/miriam-voss/go.sh daily.\n": "Run /srv/erased/go.sh daily.\n",
    "---\ndescription: Tips by @\n---\nTwo.\n": "---\ndescription: erased\n---\nTwo.\n",
    "@ said yes. Two products:\n1. The feed\n2. An app\n": "[erased]\n1. The feed\n2. An app\n",
    "- Fixed the cache ([#7](https://x.test/7) by @)\n": "- Fixed the cache [erased]\n",
    "@ is ill.\n" + "Run make.\n" * 6: "Run make.\n" * 6,
}


@pytest.mark.parametrize(("before", "after"), (GOES | STAYS).items())
def test_before_and_after(before, after):
    assert erased(before.replace("@", HER), HER, style="note") == after
    assert passages(after, HER, style="note") == []


def test_what_stands_under_a_mention_is_possible_until_somebody_else_comes_up():
    note = f"## Call with {HER}\n- The rent is late.\n- {HIM}\n- It opens at nine.\n"

    after = erased(note, HER, style="note", possible=True)

    assert after == f"## Call with [erased]\n- {HIM}\n- It opens at nine.\n"


def test_the_list_after_their_paragraph_is_possible():
    note = f"{HER} called.\n\n- The rent is late.\n- {HIM}\n"

    assert erased(note, HER, style="note") == f"- The rent is late.\n- {HIM}\n"
    assert erased(note, HER, style="note", possible=True) == f"- {HIM}\n"


@pytest.mark.parametrize("rest", [" (the tenant) is ill.", " has gout"])
def test_a_prompt_that_a_chat_log_marks_as_a_heading_is_a_sentence(rest):
    assert erased(f"#### {HER}{rest}\n\n{HIM}\n", HER).endswith(f" [erased]\n\n{HIM}\n")
