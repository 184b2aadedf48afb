"""What the scanners of vendors and servers share."""
