"""People's decisions on a plan's passages, before a purge and after it."""
