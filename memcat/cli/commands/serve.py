"""memcat serve"""

from __future__ import annotations


def command(port: int = 8750, database: str = "", rate_limit: float = 200) -> None:
    """Run the control plane."""
    from memcat.env import Env
    from memcat.server import location
    from memcat.server.backend import Backend
    from memcat.server.replica import Server
    from memcat.server.rules import Rulebook
    from memcat.server.serving import serve
    from memcat.server.settings import Settings

    env = Env.current()
    data_dir = env.own_folder("data")
    url = database or location.known_url(data_dir, env.variables) or location.default_url(data_dir)
    backend = Backend(url, data_dir, env.variables)
    location.remember_url(data_dir, url)
    rulebook = Rulebook(env.own_folder("config") / "catalog.yaml")
    server = Server(backend, rulebook, Settings(port=port, rate_limit=rate_limit))
    serve(server, lambda address: print(f"memcat is serving at {address}", flush=True))
