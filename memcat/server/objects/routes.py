from __future__ import annotations

import re
from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from memcat.records import SourceError
from memcat.run.bucket import folder_of, s3_scanner
from memcat.server.errors import ApiError
from memcat.server.gate import Caller, Calling
from memcat.server.objects.permissions import session_policy
from memcat.sources.http import public_address
from memcat.sources.scanner import StoreConfig

Access = Literal["read", "write"]
_ACCESS: tuple[Access, ...] = ("read", "write")

router = APIRouter(tags=["object storage"])


class Wanted(BaseModel):
    model_config = ConfigDict(extra="forbid")

    access: list[Access] | Access | None = Field(None, description="By default, all you may have.")
    duration_seconds: int = Field(900, ge=900, le=3600)


class Credentials(BaseModel):
    access_key_id: str
    secret_access_key: str
    session_token: str
    expiration: datetime
    access: list[Access]
    url: str
    bucket: str
    prefix: str
    endpoint_url: str | None
    region: str | None


async def _rights(name: str, caller: Calling) -> list[Access]:
    """One who has none is refused before the body is checked."""
    rights = [action for action in _ACCESS if caller.decide(action, name).permit]
    if not rights:
        await caller.clear("read", name, detail={"for": "credentials"})
    return rights


async def _wanted(request: Request) -> Wanted:
    """Read as JSON whatever its content type, like the bodies of team memory."""
    return Wanted.model_validate_json((await request.body()).strip() or b"{}")


_BODY = {"content": {"application/json": {"schema": Wanted.model_json_schema()}}}


@router.post("/v1/stores/{name}/credentials", openapi_extra={"requestBody": _BODY})
def credentials(
    name: str,
    caller: Calling,
    rights: Annotated[list[Access], Depends(_rights)],
    wanted: Annotated[Wanted, Depends(_wanted)],
    response: Response,
) -> Credentials:
    """Short-lived keys for an `s3` store's prefix, so that its data never passes through here."""
    asked = [wanted.access] if isinstance(wanted.access, str) else wanted.access or rights
    access = [action for action in _ACCESS if action in asked]
    detail = {"for": "credentials", "seconds": wanted.duration_seconds}
    for action in sorted(access, key=rights.__contains__):  # a refusal comes before any permit
        caller.clear_from_thread(action, name, detail=detail)
    served = caller.server.rules.stores.get(name)
    if served is None:
        raise ApiError(404, "not-found", "The policy file has no store of that name.")
    if served.entry.type != "s3":
        raise ApiError(400, "bad-request", "Only a store of type s3 has credentials.")
    response.headers["Cache-Control"] = "no-store"
    try:
        return _vend(caller, served.entry, access, wanted.duration_seconds)
    except SourceError as error:
        status = 503 if error.retryable else 502
        raise ApiError(status, error.code, f"{error.reason} {error.next_step}") from None


def _vend(caller: Caller, entry: StoreConfig, access: list[Access], seconds: int) -> Credentials:
    options = entry.options
    bucket, folder = folder_of(entry)
    if not bucket or re.search(r"[*?$]", folder):  # a policy would take these for patterns
        raise ApiError(409, "conflict", "The store's `url` must name a bucket and a plain prefix.")
    partition = options.role_arn.split(":")[1] if ":" in (options.role_arn or "") else "aws"
    policy = session_policy(bucket, folder, access, _stores_inside(caller, entry), partition)
    # The request's ref ties the storage's own log to the ledger.
    keys = s3_scanner().temporary_keys(entry, policy, f"memcat-{caller.ref}", seconds)
    return Credentials(
        access_key_id=keys["AccessKeyId"],
        secret_access_key=keys["SecretAccessKey"],
        session_token=keys["SessionToken"],
        expiration=keys["Expiration"],
        access=access,
        url=f"s3://{bucket}/{folder}",
        bucket=bucket,
        prefix=folder,
        endpoint_url=options.endpoint_url and public_address(options.endpoint_url),
        region=options.region or (None if keys["Region"] == "aws-global" else keys["Region"]),
    )


def _stores_inside(caller: Caller, entry: StoreConfig) -> list[str]:
    """These have readers and writers of their own."""
    bucket, folder = folder_of(entry)
    entries = (served.entry for served in caller.server.rules.stores.values())
    places = (folder_of(other) for other in entries if other.type == "s3")
    return sorted({f for b, f in places if b == bucket and f.startswith(folder) and f != folder})
