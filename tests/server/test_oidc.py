import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from tests.support.needs import need_module
from tests.support.plane import on_one_database

jwt = need_module("jwt")


class Provider(HTTPServer):
    """A stand-in for a company's identity provider: discovery and keys."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.keys = {"first": rsa.generate_private_key(65537, 2048)}

    def token(self, kid="first", key=None, algorithm="RS256", **claims):
        usual = {"iss": self.url, "aud": "memcat", "exp": time.time() + 600, "sub": "ola"}
        claims = {k: v for k, v in {**usual, "teams": ["billing"], **claims}.items() if v}
        key = None if algorithm == "none" else key or self.keys[kid]
        return jwt.encode(claims, key, algorithm, {"kid": kid})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        document = {"jwks_uri": f"{self.server.url}/keys", "keys": []}
        for kid, key in self.server.keys.items():
            algorithm = jwt.get_algorithm_by_name("RS256" if kid == "first" else "ES256")
            document["keys"].append({**algorithm.to_jwk(key.public_key(), True), "kid": kid})
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def provider():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=[0.05], daemon=True).start()
        yield provider
        provider.shutdown()


@on_one_database
def test_the_companys_tokens_work_and_no_others(team, provider):
    oidc = ("--oidc-issuer", provider.url, "--oidc-audience", "memcat")
    replica = team.plane.start(*oidc, "--oidc-claim", "teams=teams")

    def status(token):
        return team.post("recall", team.plane.client(token, replica), query="x").status_code

    assert status(provider.token()) == status(team.token) == 200
    assert team.plane.entries(store=team.name)[0].detail["who"]["user"] == "ola"
    assert status(provider.token(teams=["sales"])) == 403
    assert status(provider.token(memcat_clients="globex")) == 403
    invalid = {
        "expired": provider.token(exp=time.time() - 600),
        "endless": provider.token(exp=None),
        "for another program": provider.token(aud="wiki"),
        "from another issuer": provider.token(iss="https://other.example"),
        "nobody's": provider.token(sub=None),
        "unsigned": provider.token(algorithm="none"),
        "with a shared secret": provider.token(key="s" * 32, algorithm="HS256"),
        "with another key": provider.token(key=rsa.generate_private_key(65537, 2048)),
        "not a token": "a.b.c",
    }
    assert {why: status(token) for why, token in invalid.items()} == dict.fromkeys(invalid, 401)

    provider.keys["second"] = ec.generate_private_key(ec.SECP256R1())
    rotated, deadline = provider.token("second", algorithm="ES256"), time.monotonic() + 30
    while status(rotated) != 200:
        assert time.monotonic() < deadline
        time.sleep(0.3)
    replica.stop()
