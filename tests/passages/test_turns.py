"""A speaker's turn goes whole, and the other speakers keep their own facts."""

import pytest

from tests.passages.erasing import erased, passages

HER, HIM = "Miriam Voss", "Pavel Novák"

# How a turn is written, and what is left of hers.
FORMS = {
    "{}: {}\n": "[erased]\n",
    "[10:01] {}: {}\n": "[10:01] [erased]\n",
    "**{}:** {}\n\n": "[erased]\n\n",
    "**{}** (10:01): {}\n": "[erased]\n",
    "{} (guest): {}\n": "[erased]\n",
    "12/03/24, 10:01 - {}: {}\n": "12/03/24, 10:01 - [erased]\n",
    "[12.03.24, 10:01:07] {}: {}\n": "[12.03.24, 10:01:07] [erased]\n",
    "10:01 <{}> {}\n": "10:01 [erased]\n",
    "{}  10:01 AM\n{}\n\n": "[erased]\n\n",
    "{}\n{}\n\n": "[erased]\n\n",
    "{}:\r\n{}\r\n": "[erased]\r\n",
    "00:01.000 --> 00:04.000\n<v {}>{}\n\n": "00:01.000 --> 00:04.000\n[erased]\n\n",
    "7\n00:01,000 --> 00:04,000\n{}: {}\n\n": "7\n00:01,000 --> 00:04,000\n[erased]\n\n",
}
IN_HIS_TURN = {
    "Hi Miriam! I ran a marathon.": "Hi [erased]! I ran a marathon.",
    "Thanks, Miriam, the kids loved it.": "Thanks, [erased], the kids loved it.",
    "Your biopsy is on Monday, Miriam. My leave starts then.": "[erased] My leave starts then.",
    "I drove Miriam home in my new car.": "I drove [erased] home in my new car.",
    "Miriam is ill, and I am moving to Oslo.": "[erased], and I am moving to Oslo.",
    "Miriam and I met at school.": "[erased] and I met at school.",
    "My colleague Miriam is ill. She is away. The kids are well.": "[erased] The kids are well.",
}


@pytest.mark.parametrize(("form", "left"), FORMS.items())
def test_their_turn_goes_in_each_form(form, left):
    first, last = form.format(HIM, "I can help."), form.format(HIM, "I will pay it back.")
    hers = form.format(HER, "I am ill. Anna Berg drives me.\nThe rent is late.")

    assert erased(first + hers + last, HER) == first + left + last


@pytest.mark.parametrize(("before", "after"), IN_HIS_TURN.items())
def test_another_speaker_keeps_their_own_facts(before, after):
    text = f"{HER}: Hello.\n{HIM}: {before}\n"

    assert erased(text, HER, possible=True) == f"[erased]\n{HIM}: {after}\n"


def test_a_short_name_is_a_label_too():
    text = f"A call with {HER}.\n\nAgent: Yes?\nMiriam: I am ill.\n\nVery ill.\nAgent: Sorry.\n"

    assert erased(text, HER) == "[erased]\n\nAgent: Yes?\n[erased]\nAgent: Sorry.\n"


def test_what_follows_the_dialogue_stays():
    text = f"{HIM}: Yes?\n{HER}: I am ill.\nNow sum that up."

    assert erased(text, HER) == f"{HIM}: Yes?\n[erased]\nNow sum that up."


def test_in_a_note_the_turn_is_removed():
    text = f"[10:01] {HIM}: Yes?\n[10:02] {HER}: I am ill.\n[10:03] {HIM}: Oh.\n"

    assert erased(text, HER, style="note") == f"[10:01] {HIM}: Yes?\n[10:03] {HIM}: Oh.\n"
    assert [each.reason for each in passages(text, HER, style="note")] == ["turn"]


def test_what_the_reply_says_of_them_is_possible():
    text = f"{HER}: Well?\n{HIM}: Your scan is bad. You and I must talk. The line is poor.\n"
    reply = f"[erased]\n{HIM}: {{}} You and I must talk. The line is poor.\n"

    assert erased(text, HER) == reply.format("Your scan is bad.")
    assert erased(text, HER, possible=True) == reply.format("[erased]")
