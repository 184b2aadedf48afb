"""What the scanners of local agents share."""
