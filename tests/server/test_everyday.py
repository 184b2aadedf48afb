"""`show`, `search`, `read` and `forget` on a team's store."""


def test_a_team_memory_is_listed_read_and_forgotten(team):
    memcat, only = team.plane.memcat, ("--store", team.name)
    team.remember("- The wombat audit is in May.\n- Quokkas file in June.\n")
    team.remember("The numbat desk has moved.")
    notes = {note["text"]: note["id"] for note in memcat.json("show", team.name)["notes"]}
    whole = notes["The numbat desk has moved."]
    assert "numbat desk" in memcat("read", whole).text
    (hit,) = memcat.json("search", "wombat audit", *only)["hits"]
    assert memcat.json("forget", hit["id"], whole, "--yes")["status"] == "complete"
    assert [text.strip() for text in team.recall()] == ["- Quokkas file in June."]
