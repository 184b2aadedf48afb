"""Scanners for vendors and databases, named by `type:` in the policy file."""
