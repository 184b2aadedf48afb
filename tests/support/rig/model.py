"""A scripted model on a sandbox's loopback. It runs in the test's process, so rules are Python.

model.on("Save a note", Call("Write", {...}), "Saved.", thinking="The user wants a note.")
claude.ask("Save a note, please")
assert "Save a note" in model.heard()
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.rig.dialects import ANSWER, BY_ROUTE_ENDING, RESULT, Call, Refusal, pictures_in

__all__ = ["DEFAULT_ANSWER", "URL", "Call", "Model", "Request"]

PORT = 8099
URL = f"http://127.0.0.1:{PORT}"
DEFAULT_ANSWER = "Nothing is scripted for that."


@dataclass
class Request:
    route: str
    body: dict
    prompt: str  # what the user said since the model's last answer
    results: list[str]  # what tools returned since then
    reasoning: list[str]  # earlier thinking that was sent back, decrypted
    pictures: list[str] = field(default_factory=list)  # as base64

    @property
    def text(self):
        """All that the model can read in this request."""
        return json.dumps([self.body, self.reasoning], ensure_ascii=False)


class Model:
    """Speaks the Anthropic, OpenAI (responses and chat) and Gemini APIs at `URL`.

    `requests` logs each request. One that the real API would refuse, such as a thinking block
    that no longer fits its signature, is answered with 400, and the reason joins `refusals`.
    """

    def __init__(self, sandbox):
        self.requests = []
        self.refusals = []
        self._rules = []
        self._server = ThreadingHTTPServer(("127.0.0.1", PORT), _Handler, bind_and_activate=False)
        self._server.socket.close()
        self._server.socket = sandbox.socket()
        self._server.socket.bind(("127.0.0.1", PORT))
        self._server.socket.listen()
        self._server.model = self
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()

    def on(self, when, *steps, thinking=""):
        """When the prompt contains `when`, make each `Call` in turn, then say the last step.

        `when` and any step may be a function of the `Request`; a step may block. The newest rule
        that fits wins. `thinking` precedes each step, signed or encrypted as the API has it.
        """
        fits = when if callable(when) else lambda request: when in request.prompt
        self._rules.insert(0, (fits, steps, thinking))

    def heard(self):
        """The text of all logged requests. `requests.clear()` starts afresh."""
        return "\n".join(request.text for request in self.requests)

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _next_step(self, route, dialect, body):
        prompts, results = [], []
        for kind, text in dialect.turns(body):
            if kind == ANSWER:
                prompts, results = [], []
            else:
                (results if kind == RESULT else prompts).append(text)
        request = Request(route, body, "\n".join(prompts), results, [])
        self.requests.append(request)
        request.reasoning.extend(dialect.reasoning(body))
        request.pictures.extend(pictures_in(body))
        for fits, steps, thinking in self._rules:
            if fits(request):
                # A request without tools is a side job, such as making up a title.
                has_tools = body.get("tools") or any("tools" in i for i in body.get("input", []))
                step = steps[min(len(results), len(steps) - 1) if has_tools else -1]
                return step(request) if callable(step) else step, thinking
        return DEFAULT_ANSWER, ""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model, route = self.server.model, self.path.partition("?")[0]
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        dialect = next((d for end, d in BY_ROUTE_ENDING.items() if route.endswith(end)), None)
        if dialect is None:
            model.requests.append(Request(route, body, "", [], []))
            counts_tokens = route.endswith(("/count_tokens", ":countTokens"))
            self._send(200 if counts_tokens else 404, {"input_tokens": 50, "totalTokens": 50})
            return
        try:
            step, thinking = model._next_step(route, dialect, body)
        except Refusal as refusal:
            model.refusals.append(str(refusal))
            error = {"type": "invalid_request_error", "message": str(refusal)}
            self._send(400, {"type": "error", "error": error})
            return
        if body.get("stream") or route.endswith(":streamGenerateContent"):
            self._stream(dialect.stream(body, step, thinking), route)
        else:
            self._send(200, dialect.whole(body, step, thinking))

    def _send(self, status, document):
        self._begin(status, "application/json")
        self.wfile.write(json.dumps(document).encode())

    def _stream(self, events, route):
        self._begin(200, "text/event-stream")
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if route.endswith("/chat/completions"):
            self.wfile.write(b"data: [DONE]\n\n")

    def _begin(self, status, content_type):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()

    def handle(self):
        with suppress(ConnectionError):  # an agent that quits drops its side jobs
            super().handle()

    def log_message(self, *_):
        pass
