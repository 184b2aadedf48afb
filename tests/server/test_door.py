def test_only_health_checks_are_anonymous(shared_plane):
    stranger = shared_plane.client()
    assert stranger.get("/healthz").status_code == 200
    assert stranger.get("/readyz").status_code == 200
    assert stranger.get("/metrics").status_code == 401
    assert shared_plane.user().get("/metrics").status_code == 200
    assert shared_plane.user().get("/openapi.json").status_code == 200
    assert shared_plane.user().get("/nope").status_code == 404
    assert [e.rule for e in shared_plane.entries()] == [
        "no-token",
        "signed-in",
        "signed-in",
        "not-found",
    ]
    assert shared_plane.backend.ledger.verify() == []
