import re

import pytest

from tests.console.tab import Tab, words
from tests.fleet.conftest import on_both_databases, on_postgres

SIGN_IN = {"/console/sign-in", "/console/sign-in/provider", "/console/sign-in/callback"}
ANONYMOUS = SIGN_IN | {"/console/console.css", "/console/icon.svg"}


def is_signed_in(tab):
    return tab.get("/console/stores").url.path == "/console/stores"


def sql(served, statement):
    with served.backend.database.write() as connection:
        result = connection.exec_driver_sql(statement)
        return result.all() if result.returns_rows else None


def routes(method):
    """Every route of the console, so that a new one is covered too."""
    from memcat.server.console import routes as console

    routers = [part.router for part in console.PAGES] + [console.odds_and_ends]
    fill = {"{extension}": "json", "{step}": "cancel"}
    paths = [route.path for router in routers for route in router.routes if method in route.methods]
    return [re.sub("{.*?}", lambda name: fill.get(name[0], "x"), path) for path in paths]


def test_a_stranger_gets_only_the_sign_in_page_and_its_style(served, tab):
    stranger = tab()
    seen = {stranger.get(path).url.path for path in ("/", *routes("GET"))}
    assert seen == ANONYMOUS
    assert {stranger.submit(path).url.path for path in routes("POST")} == {"/console/sign-in"}
    assert served.plane.entries(action="connect")[-1].rule == "no-token"


def test_only_a_live_token_of_a_console_role_signs_in(served, tab):
    token = served.plane.token
    for secret, status in [
        ("", 401),
        ("memcat_wrong", 401),
        ("\0ü" * 999, 401),
        (token("old", role="admin", days=-1), 401),
        (token("cleo"), 403),
        (token("mdm", role="enroll"), 403),
        (token("gus", clients=["acme"], role="admin"), 403),
    ]:
        stranger = tab()
        reply = stranger.submit("/console/sign-in", token=secret)
        assert (reply.status_code, is_signed_in(stranger)) == (status, False)
        assert 'role="alert"' in reply.text and "memcat_" not in reply.text
    assert served.plane.entries(action="sign-in")[-1].rule == "company-wide"


def test_signing_in_changes_the_cookie_and_leads_only_to_the_consoles_own_pages(served, tab):
    token, asked = served.plane.token("olga", role="officer"), "/console/stores?agent=a+b"
    olga = tab()
    form, planted = olga.get(asked).url, dict(olga.cookies)
    reply = olga.submit(form, token=f" {token}\n")
    assert reply.url.raw_path.decode() == asked
    cookie = reply.history[0].headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and token not in cookie
    assert not is_signed_in(tab(cookies=planted))
    stored = str(sql(served, "SELECT * FROM console_sessions"))
    assert not any(secret in stored for secret in (token, olga.cookies["memcat"], "olga"))

    for elsewhere in ("//a.invalid", "https://a.invalid", "/console/../metrics", "/console\\a"):
        fields = {"csrf": olga.csrf(), "token": token}
        reply = olga.post(
            "/console/sign-in", params={"next": elsewhere}, data=fields, follow_redirects=False
        )
        assert reply.headers["location"] == "/console"


def test_behind_tls_the_cookie_is_secure_and_bound_to_the_host(tab):
    reply = tab(headers={"X-Forwarded-Proto": "https"}).get("/console/sign-in")
    assert re.fullmatch("__Host-memcat=.*; Path=/; .*Secure", reply.headers["set-cookie"])


@pytest.mark.parametrize(
    "ending",
    [
        "sign-out",
        "UPDATE console_sessions SET used = used - 3601",
        "UPDATE console_sessions SET created = created - 12 * 3600",
        "UPDATE tokens SET revoked = 1",
        "UPDATE tokens SET expires = 1",
    ],
)
def test_a_session_ends_also_for_a_copy_of_its_cookie(served, tab, ending):
    olga = tab("olga")
    copy = tab(cookies=dict(olga.cookies))
    assert is_signed_in(copy)
    if ending == "sign-out":
        assert "You have signed out" in words(olga.submit("/console/sign-out"))
    else:
        sql(served, ending)
    assert not is_signed_in(copy)


@on_both_databases
def test_use_keeps_a_session_alive(served, tab):
    olga = tab("olga")
    for _ in range(2):
        sql(served, "UPDATE console_sessions SET used = used - 3000")
        assert is_signed_in(olga)


def test_no_form_is_taken_without_its_token_or_from_another_site(served, tab):
    admin, request = tab("ada", "admin"), served.open()
    token = served.plane.token("ada", role="admin")
    proxied = tab(headers={"Authorization": f"Bearer {token}"})
    cancel = f"/console/requests/{request}/steps/cancel"
    for path in routes("POST"):
        assert "out of date or came from another site" in words(admin.post(path)), path
    for sender, csrf, headers in [
        (admin, tab("eve").csrf(), {}),
        (admin, "ü", {}),
        (admin, admin.csrf(), {"Sec-Fetch-Site": "same-site"}),
        (admin, admin.csrf(), {"Origin": "https://a.invalid"}),
        (admin, admin.csrf(), {"Origin": "null"}),
        (proxied, "", {}),
    ]:
        assert sender.post(cancel, data={"csrf": csrf}, headers=headers).status_code == 403
    assert admin.get(cancel).is_success and not served.olga.request(request)["ended"]
    assert served.plane.entries(action="connect")[-1].rule == "forged-form"
    assert admin.post(f"/v1/requests/{request}/cancel").status_code == 401
    assert "was cancelled" in words(proxied.submit(cancel))


def test_every_answer_has_the_content_policy_and_a_ledger_entry(served, tab):
    vic = tab("vic", "viewer")
    actor = served.plane.entries(action="sign-in")[-1].actor
    for path in routes("GET"):
        before = len(served.plane.entries(actor=actor))
        reply = vic.get(path)
        policy = reply.headers["content-security-policy"]
        assert policy.startswith("default-src 'none';") and "unsafe" not in policy
        assert reply.status_code < 500 and "frame-ancestors 'none'" in policy
        if path not in ANONYMOUS:
            assert reply.headers["cache-control"] == "no-store"
            assert len(served.plane.entries(actor=actor)) > before, path


@on_postgres
def test_a_session_holds_on_every_replica_and_guessing_is_slowed(new_company):
    plane = new_company.plane
    first, second = plane.start(), plane.start("--rate-limit", "0.5")
    with Tab(first.url) as olga, Tab(second.url) as guesser:
        olga.sign_in(plane.token("olga", role="officer"))
        assert olga.get(f"{second.url}/console/stores").url.path == "/console/stores"
        answers = [guesser.submit("/console/sign-in", token="memcat_0") for _ in range(12)]
        assert {reply.status_code for reply in answers} == {401, 429}
