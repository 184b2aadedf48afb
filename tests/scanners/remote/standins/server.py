"""A JSON API on loopback that can be told to misbehave."""

import itertools
import json
import re
import threading
import time
from dataclasses import dataclass
from email import message_from_bytes
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.scanners.remote.contract import KEY


class Refusal(Exception):
    def __init__(self, status, code="error", headers=None):
        self.status, self.code, self.headers = status, code, headers or {}


@dataclass
class Request:
    method: str
    path: str
    query: dict
    body: dict
    headers: dict
    time: float


def route(pattern, status=200):
    """Serve "GET /users/{}" with a method, which gets the request and each {}."""

    def mark(method):
        expression = re.escape(pattern).replace(r"\{\}", "([^/]+)")
        method.routes = [*getattr(method, "routes", []), (re.compile(expression), status)]
        return method

    return mark


class StandIn:
    scheme = ""  # of the Authorization header

    def __init__(self):
        self.requests = []
        self.before = lambda request: None  # may change the data, or raise a Refusal
        self.longest_page = 1000  # vendors may send fewer rows than were asked for
        self.empty_pages = 0  # served before the second page of each listing
        self.empty_pages_served = 0
        self.deletes_left = None  # records that can still be deleted; None for any number
        self._numbers = itertools.count(1)
        self._lock = threading.RLock()
        methods = [getattr(self, name) for name in dir(type(self))]
        self._routes = [(*each, m) for m in methods for each in getattr(m, "routes", ())]

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            try:
                self.before(request)
                self.authorize(request.headers.get("Authorization", ""))
                for pattern, status, method in self._routes:
                    if match := pattern.fullmatch(f"{request.method} {request.path}"):
                        reply = method(request, *map(unquote, match.groups()))
                        return (
                            status,
                            {},
                            reply if isinstance(reply, bytes) else json.dumps(reply).encode(),
                        )
                raise Refusal(404, "NOT_FOUND")
            except Refusal as refusal:
                headers, body = self.error(refusal)
                return refusal.status, headers | refusal.headers, json.dumps(body).encode()

    def authorize(self, header):
        if header != f"{self.scheme} {KEY}":
            raise Refusal(401, f"bad key: {header}")  # as careless servers do

    def error(self, refusal):
        return {}, {"detail": refusal.code}

    def page(self, rows, token, size, most):
        """A page of rows and the next token. Tokens are offsets, so deletes shift them."""
        if not 1 <= int(size) <= most:
            raise Refusal(400, "page size")
        start, _, empty = str(token or 0).partition("-")
        start, empty = int(start), int(empty or 0)
        if start and empty < self.empty_pages:
            self.empty_pages_served += 1
            return [], f"{start}-{empty + 1}"
        end = start + min(int(size), self.longest_page)
        return rows[start:end], str(end) if end < len(rows) else None

    def may_delete(self):
        if self.deletes_left is None:
            return True
        self.deletes_left -= 1
        return self.deletes_left >= 0

    def count_delete(self):
        if not self.may_delete():
            raise Refusal(403, "PERMISSION_DENIED")

    def new_id(self, prefix):
        return f"{prefix}{next(self._numbers):05}"

    def sent(self, method):
        return [request for request in self.requests if request.method == method]


def found(table, key):
    if key not in table:
        raise Refusal(404, "NOT_FOUND")
    return table[key]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        url = urlsplit(self.path)
        body = self.body()
        query = dict(parse_qsl(url.query))
        request = Request(self.command, url.path, query, body, self.headers, time.monotonic())
        status, headers, reply = self.server.stand_in.answer(request)
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": len(reply)}
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply)

    def body(self):
        """JSON, or the fields of a form. A file is its name and its bytes."""
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        kind = self.headers.get("Content-Type", "")
        if "urlencoded" in kind:
            return dict(parse_qsl(data.decode()))
        if "multipart" not in kind:
            return json.loads(data or "{}")
        form = message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + data, policy=HTTP)
        return {
            part.get_param("name", header="Content-Disposition"): (
                (part.get_filename(), part.get_payload(decode=True))
                if part.get_filename()
                else part.get_payload()
            )
            for part in form.iter_parts()
        }

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def log_message(self, *_):
        pass
