"""Temporal's asynchronous client behind plain calls that any thread may make."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import Any

from temporalio.service import ConnectConfig, RPCError, RPCStatusCode, ServiceClient, TLSConfig

from memcat.plugin import Env, RateLimit, SourceError, StoreConfig, paged

from .options import Options

_CHECK_ENTRY = "Check `address`, `namespace` and `tls` in the policy file, then run again."
_REQUESTS_PER_SECOND = 300  # under the default quota of a Temporal Cloud namespace


class NotFound(SourceError):
    def __init__(self, action: str) -> None:
        super().__init__("missing", f"Temporal found nothing to {action}.", _CHECK_ENTRY)


class Unsupported(SourceError):
    """The server is too old for the call, or has the feature turned off."""

    def __init__(self, action: str) -> None:
        super().__init__("rejected", f"Temporal cannot {action}.", "Upgrade it, then run again.")


class Service:
    def __init__(self, env: Env, entry: StoreConfig) -> None:
        options: Options = entry.options
        self._timeout = timedelta(seconds=options.timeout_seconds)
        self._pace = RateLimit(_REQUESTS_PER_SECOND)
        key = entry.variables.get(options.api_key_env or "", "").strip()
        if options.api_key_env and not key:
            reason = f"The variable {options.api_key_env} is not set."
            raise SourceError("missing-key", reason, "Set it and run again.")
        tls = _certificates(env, entry) or (bool(key) if options.tls is None else options.tls)
        config = ConnectConfig(options.address, api_key=key or None, tls=tls, identity="memcat")
        try:
            connecting = asyncio.wait_for(ServiceClient.connect(config), options.timeout_seconds)
            self._client = asyncio.run(connecting)
        except (RuntimeError, ValueError, TimeoutError) as error:
            if "Unauthenticated" in str(error) or "PermissionDenied" in str(error):
                raise _refused() from None
            reason = "Temporal could not be reached."
            raise SourceError("unreachable", reason, _CHECK_ENTRY, True) from None

    def call(self, action: str, request: Any) -> Any:
        """`action` is the method's name. The client itself retries when told to slow down."""
        self._pace.wait()
        method = getattr(self._client.workflow_service, action)
        try:
            return asyncio.run(method(request, retry=True, timeout=self._timeout))
        except RPCError as error:
            raise _explain(error.status, action.replace("_", " ")) from None

    def listing(self, action: str, request: Any, items: Callable[[Any], Any]) -> Iterator[Any]:
        def fetch(token: bytes | None) -> tuple[list[Any], bytes]:
            request.next_page_token = token or b""
            reply = self.call(action, request)
            return list(items(reply)), reply.next_page_token

        return paged(fetch)


def _certificates(env: Env, entry: StoreConfig) -> TLSConfig | None:
    options: Options = entry.options
    names = (options.ca_file, options.cert_file, options.key_file)
    authority, certificate, key = (entry.path(env, n).read_bytes() if n else None for n in names)
    if not any(names):
        return None
    return TLSConfig(server_root_ca_cert=authority, client_cert=certificate, client_private_key=key)


def _refused() -> SourceError:
    step = "Check that the key is current and may read and delete workflows, then run again."
    return SourceError("refused", "Temporal refused the key.", step)


def _explain(status: RPCStatusCode, action: str) -> SourceError:
    """The server's own message is left out, as it quotes workflow ids."""
    if status == RPCStatusCode.NOT_FOUND:
        return NotFound(action)
    if status == RPCStatusCode.UNIMPLEMENTED:
        return Unsupported(action)
    if status in (RPCStatusCode.UNAUTHENTICATED, RPCStatusCode.PERMISSION_DENIED):
        return _refused()
    codes = {
        RPCStatusCode.RESOURCE_EXHAUSTED: "throttled",
        RPCStatusCode.DEADLINE_EXCEEDED: "timeout",
        RPCStatusCode.CANCELLED: "timeout",
        RPCStatusCode.UNAVAILABLE: "unavailable",
        RPCStatusCode.INTERNAL: "unavailable",
    }
    reason = f"Temporal could not {action} ({status.name})."
    if status in codes:
        return SourceError(codes[status], reason, "Run again later.", True)
    return SourceError("rejected", reason, _CHECK_ENTRY)
