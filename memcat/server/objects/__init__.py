"""Object storage that callers reach themselves, with credentials cut to their rights."""
