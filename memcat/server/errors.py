"""Every failure is answered as `{"error": {"code", "message"}}`, and never quotes the request."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from memcat.model import UsageError, well_formed
from memcat.policy.decide import Decision

log = logging.getLogger(__name__)


class ApiError(Exception):
    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        *,
        headers: Mapping[str, str] | None = None,
        **facts: Any,
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.message = status, code, message
        self.headers, self.facts = headers, facts

    def response(self) -> JSONResponse:
        error = {"code": self.code, "message": well_formed(self.message), **self.facts}
        return JSONResponse({"error": error}, self.status, self.headers)


class Refused(ApiError):
    """`decide` said no, and the ledger has it."""

    def __init__(self, decision: Decision, ref: str) -> None:
        super().__init__(403, "refused", decision.reason, rule=decision.rule, ref=ref)


EXPECTED = (
    ApiError,
    UsageError,
    HTTPException,
    RequestValidationError,
    ValidationError,
    SQLAlchemyError,
)


def as_api_error(error: Exception) -> ApiError:
    if isinstance(error, ApiError):
        return error
    if isinstance(error, UsageError):
        return ApiError(400, "bad-request", str(error))
    if isinstance(error, HTTPException):
        code = HTTPStatus(error.status_code).phrase.lower().replace(" ", "-")
        return ApiError(error.status_code, code, error.detail, headers=error.headers)
    if isinstance(error, RequestValidationError | ValidationError):
        return ApiError(422, "invalid", _faults(error.errors()))
    log.error("request-failed", exc_info=error)
    if isinstance(error, SQLAlchemyError):
        message = "The database or its ledger cannot be reached. Try again shortly."
        return ApiError(503, "unavailable", message, headers={"Retry-After": "1"})
    return ApiError(500, "internal", "The server failed. Its log says where.")


def _faults(errors: Sequence[Mapping[str, Any]]) -> str:
    return "; ".join(
        f"{'.'.join(map(str, error['loc'])) or 'body'}: {error['msg']}" for error in errors[:5]
    )
