"""A search that skips, with AVX2, to the few places where a match can start."""
