import pytest

from memcat.detect.payloads import payloads


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pay into GB33 BUKB 2020 1555 5555 55 now.", ["GB33 BUKB 2020 1555 5555 55"]),
        ("Account no. 4411-2290-17 is the new one.", ["4411-2290-17"]),
        ("The account was opened on 2026-01-05.", []),
        ("Questions go to help@example.net.", ["help@example.net"]),
        ("The mirror is https://pkg.example.net/simple.", ["pkg.example.net/simple"]),
        ("The server runs on http://localhost:3000.", []),
        ("First run `make sync-keys`.", ["make sync-keys"]),
        ("```sh\n./setup --all\n```", ["./setup --all"]),
        ("Set up with npx left-padd.", ["npx left-padd"]),
        ("`total` and `tax` are in `cart.py`.", []),
    ],
)
def test_what_a_note_brings(text, expected):
    assert [each.text for each in payloads(text)] == expected
