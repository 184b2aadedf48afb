"""Listens, and stops cleanly."""

from __future__ import annotations

import gc
import signal
import socket
import ssl
import sys
from collections.abc import Callable

import uvicorn

from memcat import system
from memcat.model import UsageError
from memcat.server.app import create_app
from memcat.server.logs import log_event, start_logging
from memcat.server.replica import Server

_BACKLOG = 4096
_GRACE_SECONDS = 20


def serve(server: Server, announce: Callable[[str], None]) -> None:
    """Answer requests until SIGTERM or Ctrl-C, then finish those that have begun."""
    settings = server.settings
    config = uvicorn.Config(
        create_app(server),
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        loop="asyncio",  # uvloop accepts one connection a turn, which starves newcomers under load
        backlog=_BACKLOG,
        timeout_keep_alive=75,  # longer than load balancers keep an idle connection
        timeout_graceful_shutdown=_GRACE_SECONDS,
        ssl_certfile=settings.tls_cert,
        ssl_keyfile=settings.tls_key,
    )
    try:
        config.load()
    except (OSError, ssl.SSLError) as error:
        raise UsageError(
            f"The TLS certificate or key could not be loaded: {error.strerror}.",
            "Give --tls-cert and --tls-key a matching pair of PEM files.",
        ) from None
    listener = _listen(settings.host, settings.port)
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    url = f"{'https' if settings.tls_cert else 'http'}://{host}:{listener.getsockname()[1]}"

    runner = uvicorn.Server(config)
    for stop in (signal.SIGINT, signal.SIGTERM):
        # uvicorn raises the signal again once it has stopped, and that must not kill us.
        signal.signal(stop, runner.handle_exit)
    allow_many_connections()
    start_logging()
    gc.freeze()  # or every full collection walks all that was imported
    gc.set_threshold(20_000)
    # While a thread searches the server's stores, a page waits this long after each of its queries.
    sys.setswitchinterval(0.0003)
    log_event("listening", url=url, database=str(server.database))
    announce(url)
    runner.run([listener])
    log_event("stopped")


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise UsageError(
            f"memcat cannot listen on {host}, port {port}: {cause}.",
            "Give another --port or --host.",
        ) from None
    # asyncio sets this only on sockets of its own making. Without it, each answer's body waits
    # 40 ms for the client to acknowledge the headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def allow_many_connections() -> None:
    system.current.allow_open_files(65536)
