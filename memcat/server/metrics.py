"""Prometheus metrics. No label names a store or a person."""

from prometheus_client import Counter, Gauge, Histogram

REQUESTS = Counter("memcat_requests", "Requests answered", ["route", "status"])
SECONDS = Histogram("memcat_request_seconds", "Time to answer a request", ["route"])
IN_FLIGHT = Gauge("memcat_requests_in_flight", "Requests being answered")
DECISIONS = Counter("memcat_decisions", "Decisions taken", ["action", "outcome", "rule"])
