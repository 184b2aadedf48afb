"""One file a command. Each parses, calls and prints."""
