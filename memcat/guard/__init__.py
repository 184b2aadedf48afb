"""Stands between the agents and their memory: hooks, client walls and the watcher."""
