"""The exact matcher, with a rule for each kind of identifier."""
