"""One request with everything that a company would run: Postgres, S3 and TLS."""

import datetime
import ipaddress
from functools import partial

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.fleet.conftest import on_postgres
from tests.fleet.homes import TEAM_NOTE, eventually, project
from tests.support import servers


def self_signed(file):
    """Writes a certificate for loopback, and returns the file of its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=memcat test"), datetime.timedelta(days=1)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    unsigned = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem, key_file = serialization.Encoding.PEM, file.with_suffix(".key")
    signed = unsigned.add_extension(loopback, critical=False).sign(key, hashes.SHA256())
    file.write_bytes(signed.public_bytes(pem))
    plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    key_file.write_bytes(key.private_bytes(pem, *plain))
    return key_file


@on_postgres
def test_an_erasure_through_postgres_s3_and_tls(new_company):
    company = new_company
    s3, certificate = servers.shared(servers.minio), company.folder / "server.pem"
    bucket, objects = s3.bucket(), s3.client()
    objects.put_object(Bucket=bucket, Key="team.md", Body=TEAM_NOTE.encode())
    entry = {"name": "support", "type": "s3", "url": f"s3://{bucket}/", "endpoint_url": s3.url}
    company.memcat.configure(stores=[entry])
    tls = ("--tls-cert", certificate, "--tls-key", self_signed(certificate))
    assert company.plane.start(*tls, env=s3.variables).url.startswith("https://")

    laptop = company.home("ann")
    note = project(laptop, "shop", {"team.md": TEAM_NOTE}) / "team.md"
    token = company.plane.token("laptops", role="enroll")
    untrusted = laptop("enroll", company.plane.url, "--token", token, expect=None)
    assert "certificate is not trusted" in untrusted.text
    company.enrol(laptop, "--allow-erase", "--ca-file", certificate)

    def officer(name):
        machine = company.remote(name)
        machine.variables["SSL_CERT_FILE"] = str(certificate)
        return partial(machine.json, "request")

    olga, omar = officer("olga"), officer("omar")
    intake = ("--kind", "erasure", "--law", "gdpr", "--received", datetime.date.today())
    request = olga("create", *intake, "--subject", "Zoë Müller")["id"]
    laptop("sync")
    eventually(lambda: company.task(request, "support")["state"] == "planned")
    olga("review", request)
    omar("approve", request)
    laptop("sync")
    eventually(lambda: company.olga.request(request)["status"] == "complete")
    olga("close", request)

    stored = objects.get_object(Bucket=bucket, Key="team.md")["Body"].read().decode()
    assert stored == note.read_text() == "# Team\n\n- Tomás Okafor signs off releases.\n"
    assert olga("receipt", request)["status"] == "complete"
