"""boto3 clients, and their errors in memcat's terms."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from memcat.records import SourceError
from memcat.sources.http import public_address
from memcat.sources.pacing import (
    ATTEMPTS_WHEN_DOWN,
    ATTEMPTS_WHEN_THROTTLED,
    LONGEST_WAIT,
    retry_delay,
)
from memcat.sources.remote.account import needing_extra
from memcat.sources.scanner import StoreConfig

_THROTTLED = {"ThrottledException", "ThrottlingException", "Throttling", "SlowDown"}
_BAD_KEY = {"ExpiredToken", "InvalidToken", "InvalidAccessKeyId", "UnrecognizedClientException"}
_SIGN_IN = "Sign in to AWS, or set `profile` in the policy file, then run again."
_CHECK_ENTRY = "Check `region`, `profile` and `endpoint_url` in the policy file."
_creating = threading.Lock()  # botocore's loaders are not thread-safe; its clients are


@dataclass(kw_only=True)
class AwsOptions:
    """What every AWS entry takes. With none of it, boto3's usual chain applies."""

    region: str | None = None
    profile: str | None = None
    endpoint_url: str | None = None
    access_key_env: str | None = None  # for an account that has no profile
    secret_key_env: str | None = None
    session_token_env: str | None = None
    timeout_seconds: float = 30


def aws_client(
    entry: StoreConfig,
    service: str,
    *,
    region: str | None = None,
    endpoint_url: str | None = None,
    **config: Any,
) -> Any:
    """A client for an entry whose options extend `AwsOptions`. `config` goes to botocore."""
    with needing_extra("aws", "boto3"):
        import boto3
        import botocore.session
        from botocore.config import Config

    options: AwsOptions = entry.options
    endpoint = endpoint_url or options.endpoint_url
    settings = Config(
        connect_timeout=min(options.timeout_seconds, 10),
        read_timeout=options.timeout_seconds,
        retries={"mode": "standard", "total_max_attempts": ATTEMPTS_WHEN_DOWN},
        **config,
    )
    with _creating, aws_errors("connect"):
        core = botocore.session.get_session()
        session = boto3.Session(
            botocore_session=core,
            profile_name=options.profile,
            region_name=region or options.region or entry.variables.get("AWS_REGION") or None,
            **_keys(entry),
        )
        loader = model_loader(core.get_config_variable("data_path"))
        core.register_component("data_loader", loader)
        address = public_address(endpoint) if endpoint else None
        client = session.client(service, endpoint_url=address, config=settings)
    service_id = client.meta.service_model.service_id.hyphenize()
    client.meta.events.register_first(f"needs-retry.{service_id}", _wait_when_throttled)
    return client


@cache
def model_loader(data_path: str | None) -> Any:
    """Each search makes new clients, and would otherwise parse AWS's service models again."""
    from botocore.loaders import create_loader

    return create_loader(data_path)


def _keys(entry: StoreConfig) -> dict[str, str]:
    options: AwsOptions = entry.options
    if not (options.access_key_env or options.secret_key_env):
        return {}
    keys = {
        "aws_access_key_id": entry.variables.get(options.access_key_env or "", "").strip(),
        "aws_secret_access_key": entry.variables.get(options.secret_key_env or "", "").strip(),
    }
    if not all(keys.values()):
        reason = "`access_key_env` and `secret_key_env` must each name a variable that is set."
        raise SourceError("missing-key", reason, "Set both variables, then run again.")
    if token := entry.variables.get(options.session_token_env or "", "").strip():
        keys["aws_session_token"] = token
    return keys


def _wait_when_throttled(response: Any, attempts: int, **_: Any) -> float | None:
    """botocore ignores Retry-After. None leaves the decision to its own rules."""
    if response is None or attempts >= ATTEMPTS_WHEN_THROTTLED:
        return None
    reply, parsed = response
    asked = reply.headers.get("Retry-After")
    throttled = reply.status_code == 429 or parsed.get("Error", {}).get("Code") in _THROTTLED
    if not (throttled or (asked and reply.status_code == 503)):
        return None
    delay = retry_delay(attempts, asked)
    return delay if delay <= LONGEST_WAIT else False  # False stops botocore's retries too


def aws_error_code(error: BaseException) -> str:
    """AWS's code for a refused call, such as "AccessDenied"; empty for any other error."""
    if isinstance(error, AwsError):
        return error.aws_code
    response = getattr(error, "response", None)
    return str(response.get("Error", {}).get("Code", "")) if isinstance(response, dict) else ""


class AwsError(SourceError):
    """A failed call. AWS's own message is left out: it quotes key ids and object names."""

    def __init__(self, error: Exception, action: str) -> None:
        self.aws_code = aws_error_code(error)
        code, cause, step, retryable = _explain(error)
        super().__init__(code, f"Could not {action}: {cause}.", step, retryable)


def _explain(error: Any) -> tuple[str, str, str, bool]:
    from botocore import exceptions as boto

    if isinstance(error, boto.ClientError):
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
        code = aws_error_code(error) or f"HTTP {status}"
        if code in _THROTTLED or status in (402, 429):
            return "throttled", f"AWS limits requests ({code})", "Run again later.", True
        if status in (401, 403) or code in _BAD_KEY or code.startswith("AccessDenied"):
            step = f"Use credentials that are current and allow {error.operation_name}."
            return "refused", f"AWS refused the key ({code})", step, False
        if status >= 500:
            return "unavailable", f"the service failed ({code})", "Run again later.", True
        return "rejected", f"AWS rejected the request ({code})", _CHECK_ENTRY, False
    name = type(error).__name__
    if isinstance(error, boto.ReadTimeoutError | boto.ConnectTimeoutError):
        return "timeout", "the service timed out", "Run again, or raise `timeout_seconds`.", True
    if isinstance(error, boto.ConnectionError | boto.HTTPClientError | boto.IncompleteReadError):
        return "unreachable", f"the service could not be reached ({name})", _CHECK_ENTRY, True
    if isinstance(error, boto.NoRegionError):
        return "misconfigured", "no region is set", "Add `region` to the policy entry.", False
    if isinstance(error, boto.ProfileNotFound):
        return "misconfigured", "there is no AWS profile of that name", _CHECK_ENTRY, False
    if isinstance(error, boto.UnknownServiceError):
        return "missing-extra", "this boto3 is too old", "pip install --upgrade boto3", False
    if "Credential" in name or "Token" in name or "SSO" in name:
        return "missing-key", f"no usable AWS credentials ({name})", _SIGN_IN, False
    return "rejected", f"boto3 stopped with {name}", _CHECK_ENTRY, False


@contextmanager
def aws_errors(action: str) -> Iterator[None]:
    """Raise boto3's errors as `AwsError`. `action` completes "Could not ...", with no names."""
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise AwsError(error, action) from None
