"""What the vendors with a key and a JSON API share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from memcat.records import SourceError
from memcat.sources.http import HttpClient, paged, public_address
from memcat.sources.remote.account import check_positive
from memcat.sources.scanner import StoreConfig

JsonObject = dict[str, Any]

# Not `manager_email` or `referred_by`: a wrong link would delete a bystander's data.
_OWN_IDENTIFIER = re.compile(
    r"(user|actor)?(email(address)?|phone(number)?|mobile)|(user|customer|external)id"
)


@dataclass(kw_only=True)
class ApiOptions:
    api_key_env: str
    endpoint_url: str | None = None
    requests_per_second: float = 20
    timeout_seconds: float = 30
    wait_seconds: float = 60  # how long a purge waits for accepted changes

    def __post_init__(self) -> None:
        check_positive(self, "requests_per_second", "timeout_seconds")
        if not re.fullmatch(r"[A-Za-z_]\w*", self.api_key_env):
            raise ValueError("`api_key_env` takes the name of a variable, not the key")


def api_client(
    entry: StoreConfig,
    vendor: str,
    address: str,
    scheme: str,
    *,
    renewing: Callable[[], str] | None = None,
) -> HttpClient:
    """`renewing` gives the header's value, in place of the entry's key."""
    options: ApiOptions = entry.options
    key = entry.variables.get(options.api_key_env, "").strip()
    if not (key or renewing):
        # A key pasted in place of the name must not be echoed.
        named = options.api_key_env if options.api_key_env.isupper() else "named by `api_key_env`"
        reason = f"The variable {named} is not set, so {vendor} was not searched."
        raise SourceError("missing-key", reason, "Put the key in that variable and run again.")
    return HttpClient(
        vendor,
        address,
        renewing or f"{scheme} {key}",
        requests_per_second=options.requests_per_second,
        timeout=options.timeout_seconds,
    )


def api_address(url: str, default_path: str) -> str:
    """An address may be given with the API's version or without it."""
    address = public_address(url)
    return address if urlsplit(address).path else address + default_path


@dataclass(frozen=True)
class Paging:
    """How a vendor's cursors travel."""

    parameter: str
    next_field: str
    extras: frozenset[str] = frozenset()  # other fields of a reply without rows
    size_parameter: str = "page_size"
    more_field: str = ""  # says whether pages follow; the cursor is then the last id by default

    def rows(
        self,
        client: HttpClient,
        field: str,
        route: str,
        *ids: str,
        params: Mapping[str, Any] | None = None,
        absent: tuple[int, ...] = (),
        headers: Mapping[str, str] | None = None,
    ) -> Iterator[JsonObject]:
        """Every row of a listing. A status in `absent` means none, but only on the first page."""

        def fetch(token: str | None) -> tuple[list[JsonObject], str | None]:
            reply = client.call(
                route,
                *ids,
                params={self.size_parameter: 100, self.parameter: token, **(params or {})},
                body={} if route.startswith("POST") else None,
                headers=headers,
                absent=() if token else absent,
            )
            if reply is None and absent and not token:
                return [], None
            # An empty list may be left out, but then nothing unknown may stand in its place.
            if not isinstance(reply, dict) or (
                field not in reply and reply.keys() - self.extras - {self.next_field}
            ):
                raise client.malformed(route)
            rows = checked_rows(client, route, reply.get(field) or [])
            following = reply.get(self.next_field)
            if not self.more_field:
                return rows, following
            if reply.get(self.more_field) is False:
                return rows, None
            following = following or (rows[-1].get("id") if rows else None)
            if reply.get(self.more_field) and not following:
                raise client.malformed(route)
            return rows, following

        return paged(fetch)


@dataclass(frozen=True)
class Resources:
    """An API that addresses things by names such as `stores/STORE/notes/NOTE`."""

    http: HttpClient
    paging: Paging
    prefix: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)

    def call(self, method: str, name: str, **request: Any) -> JsonObject:
        """Empty if there is no such thing."""
        request = {"absent": (404,), "headers": self.headers} | request
        return fetch_object(self.http, *self._route(method, name), **request)

    def rows(self, name: str, key: str = "data", **request: Any) -> Iterator[JsonObject]:
        route = self._route("GET", name)
        return self.paging.rows(self.http, key, *route, headers=self.headers, **request)

    def content(self, name: str, absent: tuple[int, ...] = (404,)) -> bytes | None:
        return self.http.content(*self._route("GET", name), headers=self.headers, absent=absent)

    def _route(self, method: str, name: str) -> tuple[str, *tuple[str, ...]]:
        """The route without the ids, since errors quote it, and then the ids."""
        segments = name.split("/")
        shape = ("{}" if index % 2 else segment for index, segment in enumerate(segments))
        return f"{method} {self.prefix}{'/'.join(shape)}", *segments[1::2]


def checked_rows(client: HttpClient, route: str, rows: Any) -> list[JsonObject]:
    if not (isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
        raise client.malformed(route)
    return rows


def fetch_object(client: HttpClient, route: str, *ids: str, **request: Any) -> JsonObject:
    """A reply that must be an object. It is empty for a status in `absent`."""
    reply = client.call(route, *ids, **request)
    return (
        {} if reply is None and request.get("absent") else checked_rows(client, route, [reply])[0]
    )


def pick(row: JsonObject, *names: str) -> JsonObject:
    return {name: row.get(name) for name in names}


def numbered(name: str, values: Iterable[Any]) -> JsonObject:
    """Fields such as `event 1` and `event 2`."""
    return {f"{name} {number}": value for number, value in enumerate(values, 1)}


def own_identifiers(metadata: Any) -> tuple[str, ...]:
    """The addresses and ids by which an application labelled a user."""
    labels = metadata.items() if isinstance(metadata, dict) else ()
    return tuple(
        str(value)
        for key, value in labels
        if value and type(value) in (str, int)
        if _OWN_IDENTIFIER.fullmatch(re.sub(r"[\W_]", "", key).lower())
    )
