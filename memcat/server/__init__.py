"""The control plane. It needs the `server` extra; `location`, `link` and `mirror` do not.

`app` serves each subpackage's routes, and `discovery` offers its sources to `find` and `purge`.
Its tables go on `memcat.server.tables.metadata`, with a revision in `migrations/versions`.
"""
