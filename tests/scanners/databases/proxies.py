"""Loopback proxies that put delays and faults in front of the real servers."""

import http.client
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import needs


def s3_error(status, code, **headers):
    return status, headers, f"<Error><Code>{code}</Code><Message/></Error>".encode()


class _Forwarder(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.upstream = http.client.HTTPConnection(self.server.target)

    def finish(self):
        self.upstream.close()
        super().finish()

    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        time.sleep(self.server.delay)
        status, headers, reply = self.server.intercept(self) or self._ask(body)
        self.send_response_only(status)
        for name, value in {"Content-Length": len(reply), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply)

    def _ask(self, body):
        # The Host header passes unchanged, since it is signed.
        self.upstream.request(self.command, self.path, body, dict(self.headers))
        reply = self.upstream.getresponse()
        headers = {k: v for k, v in reply.getheaders() if k.lower() != "transfer-encoding"}
        return reply.status, headers, reply.read()

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = forward


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """A client that hangs up is no news."""


@contextmanager
def http_proxy(target, intercept=lambda request: None, delay=0):
    """Yields its URL. `intercept` may answer a request with (status, headers, body)."""
    with _Server(("127.0.0.1", 0), _Forwarder) as server:
        server.target, server.intercept, server.delay = target, intercept, delay
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def grpc_proxy(target, intercept):
    """Yields its address. `intercept(method, request, context, forward)` returns the reply."""
    grpc = needs.need_module("grpc")

    class Handler(grpc.GenericRpcHandler):
        def service(self, details):
            def handle(request, context):
                try:
                    forward = channel.unary_unary(details.method)
                    return intercept(details.method.rpartition("/")[2], request, context, forward)
                except grpc.RpcError as error:
                    return context.abort(error.code(), error.details())

            return grpc.unary_unary_rpc_method_handler(handle)

    with grpc.insecure_channel(target) as channel, ThreadPoolExecutor(8) as threads:
        server = grpc.server(threads, [Handler()])
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        try:
            yield f"127.0.0.1:{port}"
        finally:
            server.stop(0).wait()
