"""AgentCore's two APIs in one region, kept within the account's quotas."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from memcat.plugin import (
    AwsOptions,
    JsonObject,
    RateLimit,
    SourceError,
    StoreConfig,
    aws_client,
    aws_error_code,
    aws_errors,
    check_positive,
    paged,
)

_QUOTAS = {"list_memories": 5, "get_memory": 5, "list_events": 200, "list_memory_records": 30}
_SESSION_QUOTAS = {"list_events": 20, "delete_event": 5}
_USUAL_QUOTA = 20


@dataclass(kw_only=True)
class AgentCoreOptions(AwsOptions):
    control_endpoint_url: str | None = None  # where it differs from `endpoint_url`
    memories: list[str] = field(default_factory=list)  # ids; all of the region by default
    namespaces: list[str] = field(default_factory=list)  # further subtrees to list
    requests_per_second: float | None = None  # for raised quotas
    wait_seconds: float = 60

    def __post_init__(self) -> None:
        check_positive(self, "requests_per_second", "timeout_seconds")


class Region:
    def __init__(self, entry: StoreConfig) -> None:
        options: AgentCoreOptions = entry.options
        self._data = aws_client(entry, "bedrock-agentcore")
        self._control = aws_client(
            entry, "bedrock-agentcore-control", endpoint_url=options.control_endpoint_url
        )
        self.name: str = self._data.meta.region_name
        self._rate = options.requests_per_second
        self._limits: dict[tuple[str, ...], RateLimit] = {}

    def call(self, operation: str, **request: Any) -> JsonObject:
        self._pace(_QUOTAS.get(operation, _USUAL_QUOTA), operation)
        if quota := _SESSION_QUOTAS.get(operation):
            self._pace(quota, operation, request["actorId"], request["sessionId"])
        client = self._control if operation in ("list_memories", "get_memory") else self._data
        with aws_errors(operation.replace("_", " ")):
            reply: JsonObject = getattr(client, operation)(**request)
        return reply

    def rows(
        self, operation: str, key: str, may_vanish: bool = False, **request: Any
    ) -> list[JsonObject]:
        def fetch(token: str | None) -> tuple[list[JsonObject], str | None]:
            page = {"maxResults": 100, **request, **({"nextToken": token} if token else {})}
            try:
                reply = self.call(operation, **page)
            except SourceError as error:
                if may_vanish and not token and is_absent(error):
                    return [], None
                raise
            if key not in reply:
                reason = f"The reply to {operation} is not what AWS documents."
                raise SourceError("malformed", reason, "Check `endpoint_url` in the policy file.")
            return reply[key], reply.get("nextToken")

        return list(paged(fetch))

    def _pace(self, quota: float, *key: str) -> None:
        self._limits.setdefault(key, RateLimit(self._rate or quota)).wait()


def is_absent(error: SourceError) -> bool:
    return aws_error_code(error) == "ResourceNotFoundException"
