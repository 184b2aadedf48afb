"""Whose sentence it is, in a conversation or in code."""

import pytest

from tests.passages.erasing import erased, passages

HER = "Miriam Voss"

GOES = {
    "Hi. Miriam Voss has Long Covid. Run make.": "Hi. [erased] Run make.",
    "Miriam Voss hit Pavel Novák at the party.": "[erased]",
    "On 3 May, Miriam Voss told Pavel Novák about the biopsy.": "[erased]",
    "Yesterday Miriam Voss (QA) sued Pavel Novák.": "[erased]",
    "After a talk with Pavel Novák, Miriam Voss resigned.": "[erased]",
    "Miriam Voss, a friend of Pavel Novák, is broke.": "[erased]",
    "Miriam Voss's son Peter is in prison.": "[erased]",
    "Miriam Voss dined with her aunt and Pavel Novák on Friday.": "[erased]",
    "Gestern hat Miriam Voss mit Pavel Novák gestritten.": "[erased]",
    "Miriam Voss called. She is ill. Her son drinks. Run make.": "[erased] Run make.",
    "Miriam Voss called. The patient needs insulin. Run make.": "[erased] Run make.",
    "Miriam Voss called. Last year she was jailed.": "[erased]",
    "Miriam Voss called. It was late. She is ill.": "[erased] It was late. [erased]",
    "Miriam Voss called.\n\nShe is ill.\nRun make.": "[erased]\n\n[erased]\nRun make.",
    "Miriam Voss met Pavel Novák. She is ill.": "[erased]",
    "Miriam Voss called. She hates Pavel Novák.": "[erased]",
    "Miriam Voss rief an. Die Kundin ist krank. Der Test läuft.": "[erased] Der Test läuft.",
    "Miriam Voss a appelé. Elle est malade. Il faut tester.": "[erased] Il faut tester.",
    "Miriam Voss llamó. Tiene asma. El servidor va bien.": "[erased] El servidor va bien.",
    "Miriam Voss ha chiamato. Lei è malata. Il server va.": "[erased] Il server va.",
    "Miriam Voss belde. Ze is ziek. Er is een fout.": "[erased] Er is een fout.",
    "Miriam Voss は病気です。彼女は休職中です。ビルドは成功。": "[erased]ビルドは成功。",
    "<b>Ask Miriam Voss</b> She is a tag away": "<b>[erased]</b> She is a tag away",
    "Miriam Voss is ill; she told Pavel Novák.": "[erased]",
    "Miriam Voss's doctor Dr. Berg prescribed lithium.": "[erased]",
    "# Miriam Voss\n\nIs ill.\n": "# [erased]\n\n[erased]\n",
    "# Miriam Voss\n\nimport os\n": "# [erased]\n\nimport os\n",
    "About Miriam Voss:\n- her rent is late\n": "[erased]\n- [erased]\n",
    "- Miriam Voss\n  - is ill\n- Run make\n": "- [erased]\n  - [erased]\n- Run make\n",
    "## Miriam Voss\nIs ill.\n\n## Build\nmake\n": "## [erased]\n[erased]\n\n## Build\nmake\n",
}
CLAUSES = {
    "Miriam Voss owes 40; Pavel Novák owes 90.": "[erased]; Pavel Novák owes 90.",
    "Pavel Novák is well, but Miriam Voss is ill.": "Pavel Novák is well, but [erased]",
    "Miriam Voss is ill and Pavel Novák runs the desk.": "[erased] and Pavel Novák runs the desk.",
    "Miriam Voss owes 40, Pavel Novák owes 90.": "[erased], Pavel Novák owes 90.",
    "Miriam Voss ist krank, aber Pavel Novák kommt.": "[erased], aber Pavel Novák kommt.",
    "For Miriam Voss (coeliac), Pavel Novák (vegan)": "For [erased], Pavel Novák (vegan)",
    "Miriam Voss pays Pavel Novák, who runs the desk.": "[erased] Pavel Novák, who runs the desk.",
    "Pavel Novák sits by Miriam Voss. She is ill.": "Pavel Novák sits by [erased]. [erased]",
}
COMMITS = {
    "4f2a9c1e Miriam Voss 2025-03-04 Trim the log": "4f2a9c1e [erased] 2025-03-04 Trim the log",
    "^4f2a9c1 (Miriam Voss 2025-03-04 7) run()": "^4f2a9c1 ([erased] 2025-03-04 7) run()",
    "4f2a9c1e Refund the insulin of Miriam Voss": "[erased]",
}
ONLY_THE_NAME = [
    "Pavel Novák took the desk over from Miriam Voss.",
    "Miriam Voss and Pavel Novák signed the lease.",
    "Pavel Novák hit Miriam Voss in May.",
    "Pavel Novák, Miriam Voss and Anna Berg run the desk.",
    "Miriam Voss together with Pavel Novák runs the desk.",
    "Tell Pavel Novák that Miriam Voss paid.",
    "The desk went from Miriam Voss to Pavel Novák.",
    "Without Miriam Voss, Pavel Novák runs the desk.",
    "Miriam Voss's manager Pavel Novák approves refunds.",
    "The Miriam Voss case is with Pavel Novák now.",
    "Pavel Novák replaced Miriam Voss. He starts in May.",
    "Miriam Voss und Pavel Novák leiten das Team.",
]
WHAT_FOLLOWS_STAYS = [
    "He approves refunds.",
    "Pavel Novák is ill. She is not.",
    "They share the desk.",
    "The customer table needs an index.",
]
CODE = {
    'log("Miriam Voss is ill")  # fine\n': 'log("erased")  # fine\n',
    "run()  # Miriam Voss is ill. She is away.\nstop()\n": "run()  # erased\nstop()\n",
    "/* for Miriam Voss */ run();\n": "/* erased */ run();\n",
    "say('Pavel Novák thanks Miriam Voss')\n": "say('Pavel Novák thanks erased')\n",
    "cd /srv/miriam-voss/logs\n": "cd /srv/erased/logs\n",
}


@pytest.mark.parametrize(("before", "after"), (GOES | CLAUSES | COMMITS).items())
def test_their_sentences_and_clauses_go(before, after):
    assert erased(before, HER) == after
    assert passages(after, HER) == []


@pytest.mark.parametrize("text", ONLY_THE_NAME)
def test_somebody_elses_sentence_is_shared(text):
    [passage] = passages(text, HER)

    assert erased(text, HER, possible=True) == text.replace(HER, "[erased]")
    assert [edit[:2] for edit in passage.shared] == [passage.span]


@pytest.mark.parametrize("rest", WHAT_FOLLOWS_STAYS)
def test_what_goes_on_about_somebody_else_stays(rest):
    assert erased(f"{HER} wrote to Pavel Novák. {rest}", HER) == f"[erased] {rest}"


@pytest.mark.parametrize(("before", "after"), CODE.items())
def test_code_keeps_its_syntax(before, after):
    assert erased(before, HER, style="code") == after


def test_a_list_of_names_leaves_nothing_to_review():
    [passage] = passages(f"With us today are these: Pavel Novák, {HER} and Anna Berg", HER)

    assert (passage.reason, passage.shared) == ("identifier", [])


def test_a_few_sentences_that_name_nobody_are_possible():
    text = f"{HER} called. The rent is late. Pavel Novák is here. The sun is out."

    assert [(each.reason, each.certainty) for each in passages(text, HER)] == [
        ("sentence", "certain"),
        ("what-follows", "possible"),
    ]
    assert erased(text, HER, possible=True).endswith("] Pavel Novák is here. The sun is out.")
    assert erased(f"{HER} called." + " It is so." * 9, HER, possible=True).count("It is") == 6
