"""Stands between the agents and their memory: the hook, and the walls between clients."""
