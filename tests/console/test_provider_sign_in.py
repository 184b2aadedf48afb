"""Signing in by redirect, at a real OpenID Connect provider."""

from pathlib import Path

import httpx
import pytest

from tests.console.tab import Tab, words
from tests.support import needs, servers
from tests.support.cli import Memcat
from tests.support.plane import Plane

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    """A server whose provider listens at `issuer`."""
    node, folder = needs.need_program("node"), needs.TOOLS / "oidc"
    if not (folder / "installed").exists():
        needs.missing("oidc-provider from .ci/install-oidc")
    [port] = servers.free_ports(1)
    with Plane(Memcat(tmp_path_factory.mktemp("oidc").resolve()), "sqlite") as plane:
        plane.issuer = f"http://127.0.0.1:{port}"
        oidc = ("--oidc-issuer", plane.issuer, "--oidc-audience", "memcat")
        plane.start(
            *oidc, "--oidc-client-id", "console", env={"MEMCAT_OIDC_CLIENT_SECRET": "dummy"}
        )
        callback = f"{plane.url}/console/sign-in/callback"
        command = [node, Path(__file__).with_name("provider.mjs"), folder, port, callback]
        scratch = tmp_path_factory.mktemp("provider")
        with servers.running(command, scratch, lambda: servers.listens(f"127.0.0.1:{port}")):
            yield plane


@pytest.fixture
def browser(company):
    with Tab(company.url) as opened:
        yield opened


def log_in(browser, name):
    """The callback that the provider sends the browser to, not yet opened."""
    login = browser.get("/console/sign-in/provider").url
    reply = browser.get(login, params={"name": name}, follow_redirects=False)
    while "callback" not in reply.next_request.url.path:
        reply = browser.send(reply.next_request, follow_redirects=False)
    return reply.next_request.url


def is_signed_in(browser):
    return browser.get("/console").url.path == "/console"


def refusal(company, browser, callback):
    assert browser.get(callback).status_code == 401 and not is_signed_in(browser)
    return company.entries(action="sign-in")[-1].rule


def test_an_officer_signs_in_and_comes_back_to_her_page(company, window):
    olga = window(company.url, 390)
    olga.open("/holds")
    olga.look("sign-in-by-redirect")
    olga.press("Use your company account")
    assert olga.page.url.startswith(company.issuer)
    olga.fill("Name", "olga")
    olga.press("Log in")
    assert olga.page.url == f"{company.url}/console/holds" and "New hold" in olga.text
    assert company.entries(action="sign-in")[-1].detail["who"]["user"] == "olga"


def test_a_wrong_state_is_refused(company, browser):
    callback = log_in(browser, "olga")
    for state in ("", "é", callback.params["state"][:-8] + "AAAAAAA="):
        assert refusal(company, browser, callback.copy_set_param("state", state)) == "wrong-state"
    with Tab(company.url) as another:
        assert refusal(company, another, callback) == "wrong-state"
    browser.get(callback)
    assert is_signed_in(browser)


def test_a_code_works_once_and_only_for_its_own_attempt(company, browser):
    callback = log_in(browser, "olga")
    with Tab(company.url) as another:
        swapped = log_in(another, "bo").copy_set_param("code", callback.params["code"])
        assert refusal(company, another, swapped) == "refused-code"
    with Tab(company.url, cookies={"memcat": browser.cookies["memcat"]}) as twin:
        browser.get(callback)
        assert is_signed_in(browser)
        assert refusal(company, twin, callback) == "refused-code"


def test_an_expired_token_is_refused(company, browser):
    assert refusal(company, browser, log_in(browser, "late")) == "wrong-id-token"


def test_someone_without_a_role_is_told_so(browser):
    assert "needs the role" in words(browser.get(log_in(browser, "bo")))
    assert not is_signed_in(browser)


def test_the_consoles_id_token_does_not_open_the_api(company, browser):
    from memcat.server.console import sessions

    browser.get(log_in(browser, "olga"))
    id_token = sessions.token_of(company.backend.database, browser.cookies["memcat"])
    assert id_token and company.client(id_token).get("/v1/stores").status_code == 401


def test_an_mcp_client_finds_the_provider(company):
    from mcp.shared.auth import ProtectedResourceMetadata

    challenge = company.client().post("/mcp", json=PING).headers["www-authenticate"]
    found = httpx.get(challenge.partition("resource_metadata=")[2].strip('"')).json()
    ProtectedResourceMetadata.model_validate(found)
    assert found["resource"] == f"{company.url}/mcp"
    assert found["authorization_servers"] == [company.issuer]


def test_mcp_refuses_a_foreign_origin(company):
    member = company.user("bo")

    def status(**headers):
        accept = {"Accept": "application/json, text/event-stream"}
        return member.post("/mcp", json=PING, headers=accept | headers).status_code

    assert status() == status(Origin=company.url) == 200
    for origin in ("https://other.example", "null", company.issuer):
        assert status(Origin=origin) == 403
    assert status(Origin="http://other.example", Host="other.example") == 403
    assert company.entries()[-1].rule == "foreign-origin"


@pytest.mark.parametrize(
    ("origin", "is_foreign"), [("https://memcat.example", False), ("http://127.0.0.1:8750", True)]
)
def test_behind_a_proxy_only_the_public_address_is_the_servers_own(origin, is_foreign):
    needs.need_module("fastapi")
    from memcat.server.address import has_foreign_origin
    from memcat.server.settings import Settings

    headers = [(b"host", b"127.0.0.1:8750"), (b"origin", origin.encode())]
    scope = {"type": "http", "path": "/mcp", "headers": headers}
    assert has_foreign_origin(Settings(public_url="https://memcat.example"), scope) == is_foreign
