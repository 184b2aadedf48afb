"""What a purge writes down first, so that a rerun can finish it after a crash."""
