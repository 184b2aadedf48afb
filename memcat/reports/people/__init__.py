"""Who is in the agents' memory. It is worked out afresh each time, and kept nowhere."""
