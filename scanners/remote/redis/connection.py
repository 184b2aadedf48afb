"""Reaching the server, and naming what goes wrong."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.retry import Retry

from memcat.plugin import SourceError, StoreConfig, url_and_password

from .options import Options

_PLACE = ("host", "port", "path", "username", "password", "connection_class")


class Server:
    def __init__(self, entry: StoreConfig) -> None:
        options: Options = entry.options
        url, password = url_and_password(entry, "redis://host:6379")
        try:
            given: dict[str, Any] = dict(parse_url(url))  # type: ignore[no-untyped-call,unused-ignore]
            # The library ignores a database that is not a number, which would widen the store.
            if "path" not in given and urlsplit(url).path.strip("/") and "db" not in given:
                raise ValueError
        except ValueError:
            step = "Write it as redis://host:6379 or redis://host:6379/0, with rediss:// for TLS."
            raise SourceError("misconfigured", "The address is not a Redis URL.", step) from None
        self.database: int | None = given.get("db")
        self.host = given.get("path") or given.get("host", "localhost")
        self.is_local = "path" in given or self.host in ("localhost", "127.0.0.1", "::1")
        self.address = f"redis://{self.host}:{given.get('port', 6379)}"
        self._settings = {k: v for k, v in given.items() if k in _PLACE or k.startswith("ssl_")}
        self._settings["socket_timeout"] = options.timeout_seconds
        self._settings["socket_connect_timeout"] = options.timeout_seconds
        if password:
            self._settings["password"] = password
        self._clients: dict[int, Any] = {}

    def client(self, database: int | None = None) -> Any:
        number = (self.database or 0) if database is None else database
        if number not in self._clients:
            retry = Retry(NoBackoff(), 1)
            pool = redis.ConnectionPool(db=number, protocol=2, retry=retry, **self._settings)
            self._clients[number] = redis.Redis(connection_pool=pool)
        return self._clients[number]

    def close(self) -> None:
        for client in self._clients.values():
            client.connection_pool.disconnect()


@contextmanager
def redis_errors() -> Iterator[None]:
    """The server's own messages are left out, as they quote keys and values."""
    try:
        yield
    except redis.WatchError:
        raise SourceError("changed", "It changed after the search.", "Run again.", True) from None
    except (redis.AuthenticationError, redis.exceptions.NoPermissionError):
        reason = "Redis refused the password, or this user lacks a right."
        step = "Check `password_env` and the user's ACL, then run again."
        raise SourceError("refused", reason, step) from None
    except redis.ReadOnlyError:
        step = "Set `url` to its primary."
        raise SourceError("refused", "The server is a read-only replica.", step) from None
    except (redis.ConnectionError, redis.TimeoutError):
        step = "Check that it runs and that `url` is right, then run again."
        raise SourceError("unavailable", "Redis did not answer.", step, True) from None
    except redis.RedisError:
        step = "Check the database's number in `url`, and the server's log and free memory."
        raise SourceError("rejected", "Redis rejected a command.", step, True) from None
