"""Prometheus metrics. No label names a store or a person."""

from functools import cache
from typing import Any

from prometheus_client import Counter, Gauge, Histogram

REQUESTS = Counter("memcat_requests", "Requests answered", ["route", "status"])
SECONDS = Histogram("memcat_request_seconds", "Time to answer a request", ["route"])
IN_FLIGHT = Gauge("memcat_requests_in_flight", "Requests being answered")
POLICY_BROKEN = Gauge("memcat_policy_broken", "1 while the last good policy file is still in force")
DECISIONS = Counter("memcat_decisions", "Decisions taken", ["action", "outcome", "rule"])


@cache
def labelled(metric: Counter | Histogram, *labels: object) -> Any:
    return metric.labels(*labels)
