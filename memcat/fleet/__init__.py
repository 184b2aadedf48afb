"""A laptop's side of the fleet, and what it shares with the server. It needs no extra."""
