"""Pure text detectors. They import nothing else of memcat, and little at all: a hook waits."""
