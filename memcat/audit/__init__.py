"""Checks on the stores and on the source of an agent, one file a check."""

from memcat.audit.running import CHECKS, Audit, audit

__all__ = ["CHECKS", "Audit", "audit"]
