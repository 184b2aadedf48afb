"""Which HTTPS servers memcat trusts."""

import datetime
import hashlib
import ssl
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from memcat.records import SourceError
from memcat.sources import http
from tests.support.windows import skip_under_wine

AUTHORITY = x509.Name.from_rfc4514_string("CN=a company")
PEM = serialization.Encoding.PEM


def certificate(subject, key, signer, extension):
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    serial = x509.random_serial_number()
    unsigned = x509.CertificateBuilder(
        AUTHORITY, subject, key.public_key(), serial, now - day, now + day
    )
    # macOS accepts only a certificate that names this use.
    use = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH])
    unsigned = unsigned.add_extension(extension, critical=True).add_extension(use, critical=False)
    return unsigned.sign(signer, hashes.SHA256()).public_bytes(PEM)


class Greeting(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", "4")
        self.end_headers()
        self.wfile.write(b'"hi"')


@pytest.fixture
def authority(tmp_path):
    """The file of a company's own authority, named as OpenSSL looks it up in a folder."""
    digest = hashlib.sha1(AUTHORITY.public_bytes()[2:]).digest()
    (tmp_path / "certificates").mkdir()
    return tmp_path / f"certificates/{digest[3::-1].hex()}.0"


@pytest.fixture
def greet(authority, tmp_path, monkeypatch):
    """Calls a server whose certificate the authority has signed for localhost."""
    signer, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    authority.write_bytes(certificate(AUTHORITY, signer, signer, x509.BasicConstraints(True, 0)))
    names = x509.SubjectAlternativeName([x509.DNSName("localhost")])
    plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    own = certificate(x509.Name.from_rfc4514_string("CN=a server"), key, signer, names)
    # With the whole chain, because Wine 8 accepts one that breaks off before its authority.
    chain = own + authority.read_bytes()
    (tmp_path / "server.pem").write_bytes(key.private_bytes(PEM, *plain) + chain)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "server.pem")
    monkeypatch.setattr(http, "ATTEMPTS_WHEN_DOWN", 1)

    def greet(host="localhost"):
        url = f"https://{host}:{server.server_port}"
        client = http.HttpClient("Vendor", url, "dummy", requests_per_second=100, timeout=20)
        with closing(client):
            return client.call("GET greeting")

    with HTTPServer(("127.0.0.1", 0), Greeting) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield greet
        server.shutdown()


def test_an_unknown_authority_is_refused(greet):
    with pytest.raises(SourceError, match="certificate"):
        greet()


@pytest.mark.skipif(sys.platform != "linux", reason="only OpenSSL's store can be moved")
def test_an_authority_in_the_systems_store_is_trusted(greet, authority, monkeypatch):
    monkeypatch.setenv("SSL_CERT_DIR", str(authority.parent))

    assert greet() == "hi"


def test_a_named_authority_is_trusted_only_for_the_host_that_it_signed(
    greet, authority, monkeypatch
):
    skip_under_wine("8 cannot check a certificate against another authority than its own")
    monkeypatch.setenv("SSL_CERT_FILE", str(authority))

    assert greet() == "hi"
    with pytest.raises(SourceError, match="certificate"):
        greet("127.0.0.1")
