"""The web console: pages rendered on the server, over the fleet's desk. It runs no script."""
