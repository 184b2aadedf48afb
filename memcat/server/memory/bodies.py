"""The requests and replies of memorywire 0.5. Fields of memcat's own say so."""

from __future__ import annotations

import json
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

_UNFINISHED = "memcat: why text that should have gone may still be on the disk"
LARGEST_MEMORY = 256 * 1024  # bytes of content and metadata
MOST_IDS = 10_000

MemoryType = Literal["semantic", "episodic", "procedural", "emotional"]
Fusion = Literal["rrf", "max", "weighted"]
Strategy = Literal["keep_canonical", "merge_content", "keep_highest_confidence"]
Action = Literal["forget", "archive", "demote"]


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("it holds a NUL character, which cannot be stored")
    return text


def _plain_json(value: dict[str, Any]) -> dict[str, Any]:
    json.dumps(value, allow_nan=False)
    return value


Storable = AfterValidator(_storable)
Text = Annotated[str, Storable]
Label = Annotated[str, Field(max_length=256), Storable]
Object = Annotated[dict[str, Any], AfterValidator(_plain_json)]
Share = Annotated[float, Field(ge=0, le=1)]
Days = Annotated[int, Field(ge=1, le=10**6)]
Filter = Annotated[
    Object | None,
    Field(description="Exact values of agent_id, user_id, type, source or any metadata key"),
]


class Body(BaseModel):
    model_config = ConfigDict(strict=True)

    agent_id: Label = Field(description="The calling agent. All agents share the store.")


class Remember(Body):
    agent_id: Annotated[str, Field(min_length=1, max_length=256), Storable]
    type: MemoryType
    content: Annotated[str, Field(min_length=1), Storable]
    user_id: Label | None = Field(None, description="The person whom it is about")
    metadata: Object | None = None
    confidence: Share | None = None
    source: Annotated[str, Field(max_length=4096), Storable] | None = None
    expires_at: int | None = Field(None, gt=-(2**62), lt=2**62, description="Unix time in ms")
    approval_required: bool | None = None
    idempotency_key: Label | None = Field(None, description="memcat: a retry with it adds nothing")
    unique: bool = Field(False, description="memcat: keep one copy of this content and source")
    replaces: list[Text] | None = Field(
        None, max_length=1000, description="memcat: ids of outdated memories, to hide from recall"
    )

    @model_validator(mode="after")
    def _needs_no_approval(self) -> Self:
        if self.approval_required:
            raise ValueError("memcat has no approval queue, so leave out approval_required")
        return self


class Recall(Body):
    query: str = Field(min_length=1, description="Words to look for; * gives the newest")
    user_id: Label | None = None
    k: int | None = Field(None, ge=1, le=1000, description="How many; 5 by default")
    types: list[MemoryType] | None = None
    hops: int | None = Field(None, ge=0, le=3)
    fusion: Fusion | None = None
    filter: Filter = None
    fresher_than_days: int | None = Field(None, ge=0, le=10**6)


class Forget(Body):
    ids: list[Text] | None = Field(None, max_length=MOST_IDS)
    user_id: Label | None = None
    filter: Filter = None
    hard_delete: bool | None = Field(None, description="memcat always erases")
    reason: Text | None = None

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.ids or self.filter or (self.user_id and self.ids is None)):
            raise ValueError("give ids, a filter or a user_id; memcat never forgets a whole store")
        return self


class Merge(Body):
    canonical: Text = Field(description="The id or metadata.entity_name that survives")
    duplicates: list[Text] = Field(min_length=1, max_length=MOST_IDS)
    strategy: Strategy | None = None


class ExpirePolicy(BaseModel):
    # Ignoring a misspelt condition would erase more than was meant.
    model_config = ConfigDict(strict=True, extra="forbid")

    older_than_days: Days | None = None
    type: MemoryType | None = None
    confidence_below: Share | None = None
    no_recall_in_days: Days | None = None


class Expire(Body):
    policy: ExpirePolicy | None = None
    action: Action | None = None

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not (self.policy and self.policy.model_dump(exclude_none=True)):
            raise ValueError("give the policy a condition; memcat never expires a whole store")
        return self


class Remembered(BaseModel):
    id: str
    stored_at: int
    stores: list[str]
    pending_approval: bool


class Replaced(Remembered):
    replaced: list[str] = Field(description="memcat: those in `replaces` that are now archived")


class Memory(BaseModel):
    id: str
    type: MemoryType
    content: str
    score: float
    metadata: dict[str, Any]
    created_at: int
    source_store: str
    agent_id: str
    user_id: str | None
    source: str | None
    confidence: float
    expires_at: int | None
    written_by: list[dict[str, Any]] = Field(description="memcat: by the token; more after a merge")
    duplicates: list[str] = Field(description="memcat: ids of the copies that this one stands for")


class Recalled(BaseModel):
    results: list[Memory]
    fusion_used: Fusion
    stores_queried: list[str]
    latency_ms: int


class StoreCount(BaseModel):
    store: str
    count: int
    error: str | None = Field(description="Set if anything that matched is not wholly gone")


class Forgotten(BaseModel):
    forgotten_ids: list[str]
    stores: list[StoreCount]
    hard_delete: bool
    pending_approval: bool


class Merged(BaseModel):
    canonical: str
    merged_count: int
    strategy_used: Strategy
    stores: list[str]
    error: str | None = Field(default=None, description=_UNFINISHED)


class Expired(BaseModel):
    matched_count: int
    action_taken: Action
    stores: list[str]
    held_count: int = Field(description="memcat: matches that a legal hold kept as they were")
    error: str | None = Field(default=None, description=_UNFINISHED)
