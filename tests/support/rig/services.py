"""Servers that run inside a sandbox, where its agents and its memcat can reach them."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

from tests.support import servers
from tests.support.rig.waiting import wait_until


@contextmanager
def exposed(sandbox, port):
    """The address at which the test's own clients reach a port inside. Nothing leads back out."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with sandbox.socket() as inside, suppress(ConnectionError):
                inside.connect(("127.0.0.1", port))
                _relay(self.request, inside)

    wait_until(lambda: sandbox.is_listening(port), f"a server on port {port}")
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def _relay(one, other):
    peers = {one: other, other: one}
    while peers:
        for source in select.select(list(peers), [], [])[0]:
            if data := source.recv(65536):
                peers[source].sendall(data)
            else:
                with suppress(OSError):
                    peers.pop(source).shutdown(socket.SHUT_WR)


@contextmanager
def minio(sandbox, port=9000):
    """MinIO at 127.0.0.1:`port` inside. Gives a `servers.S3` for the test's own use."""
    variables = {
        "MINIO_ROOT_USER": servers.ACCESS_KEY,
        "MINIO_ROOT_PASSWORD": servers.SECRET_KEY,
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        "MINIO_CALLHOME_ENABLE": "off",
        "MINIO_CI_CD": "on",
        "HOME": "/tmp/minio",
    }
    command = [servers.program("minio"), "server", "--quiet", "--address", f"127.0.0.1:{port}"]
    sandbox.start(*command, "/tmp/minio/data", env=variables)
    with exposed(sandbox, port) as address:
        server = servers.S3(address)
        wait_until(lambda: servers.takes_objects(server), "MinIO")
        yield server
