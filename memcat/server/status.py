"""Routes about the server itself."""

from __future__ import annotations

from typing import Any

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from memcat.server.gate import cleared

HEALTH_CHECKS = ("/healthz", "/readyz")
_ANONYMOUS: dict[str, Any] = {"security": []}

router = APIRouter(tags=["server"])


@router.get("/healthz", openapi_extra=_ANONYMOUS)
async def alive() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@router.get("/readyz", openapi_extra=_ANONYMOUS)
async def ready(request: Request) -> dict[str, str]:
    """The database answers too; 503 otherwise."""
    await request.app.state.server.look_up("")
    return {"status": "ready"}


@router.get("/metrics", dependencies=[cleared("metrics")], response_class=Response)
def metrics() -> Response:
    """This replica's counters, for Prometheus."""
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)


@router.get("/openapi.json", dependencies=[cleared("describe")])
def describe(request: Request) -> dict[str, Any]:
    """This description."""
    document = request.app.openapi()
    bearer = {"securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}}}
    components = {**document.get("components", {}), **bearer}
    return {**document, "components": components, "security": [{"bearer": []}]}
