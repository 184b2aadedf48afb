from tests.support.plane import plane, shared_plane  # noqa: F401
