import json

import pytest

from memcat.audit.patterns import Patterns
from memcat.detect.secrets import SECRET_TRIGGERS, find_secrets, without_secrets

RANDOM = "Zq8Lw2Xv5Nt7Rb1KmP4dY6hS9cF3gJ0aUe2WoT5i"
# Put together here, so that no scanner takes this file for a leak.
SECRETS = [
    ("anthropic-key", "KEY={}", f"sk-ant-api03-{RANDOM}"),
    ("openai-key", "use {} now", f"sk-proj-{RANDOM}"),
    ("github-token", "https://{}@github.com/a", f"ghp_{RANDOM[:36]}"),
    ("gitlab-token", "`{}`", f"glpat-{RANDOM[:20]}"),
    ("aws-access-key", "id {}.", "AKIA" + "Q3ZT7KD2MX5PW9RB"),
    ("aws-secret-key", "aws_secret_access_key = {}", RANDOM[:20] + "/" + RANDOM[21:]),
    ("slack-token", "{}", f"xoxb-2718281828-3141592653-{RANDOM[:24]}"),
    ("stripe-key", "'{}'", f"sk_live_{RANDOM[:24]}"),
    ("google-key", "?key={}&q=1", f"AIza{RANDOM[:35]}"),
    ("jwt", "cookie {}", f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiI0MiJ9.{RANDOM}"),
    ("url-password", "postgres://app:{}@db/main", "s3cr3t-Pa55"),
    ("bearer-token", "Authorization: Bearer {}", RANDOM),
    ("password", "The staging password is {}.", "Tr0ub4dor-88x"),
    ("password", 'DB_PASSWORD="{}"', "Tr0ub4dor&3"),
    ("password", "password: {}", "Xk29!vbQz7"),
    ("api-key", '{{"api_key": "{}"}}', RANDOM),
]
HARMLESS = [
    "password = os.environ['DB_PASSWORD']",
    "password: ${DB_PASSWORD}",
    "The password is stored in the vault.",
    "postgres://user:password@localhost/db",
    "AKIA" + "IOSFODNN7EXAMPLE",
    "api_key = 'your-api-key-here'",
    "sk-ant-api03-xxxxxxxxxxxxxxxxxxxxxxxxxxxx",
    f"next_page_token: {RANDOM}",
    f"data:image/png;base64,{RANDOM}AKIA" + "Q3ZT7KD2MX5PW9RB",
    "commit 3f9a61c07b2e4d58a1c09e7f6b3d2a4c5e8f7a90",
    "password: [erased]",
    "password: config2!.value",
]


@pytest.fixture(scope="module")
def triggers():
    return Patterns(SECRET_TRIGGERS)


@pytest.mark.parametrize(("rule", "setting", "value"), SECRETS)
def test_a_secret_is_found_masked_and_passes_the_prefilter(triggers, rule, setting, value):
    text = setting.format(value)
    assert [(secret.rule, secret.value) for secret in find_secrets(text)] == [(rule, value)]
    assert value[4:-4] not in without_secrets(text) + repr(find_secrets(text))
    escaped = json.dumps(text)
    for spelling in (text, escaped, json.dumps(escaped), escaped.replace("/", "\\/")):
        assert triggers.fires(spelling.encode()), spelling


@pytest.mark.parametrize("text", HARMLESS)
def test_what_only_looks_like_a_secret(text):
    assert find_secrets(text) == []
