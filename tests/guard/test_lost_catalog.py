def test_the_hook_refuses_memory_once_the_catalog_is_lost(laptop):
    note = laptop.memory(laptop.acme) / "MEMORY.md"
    laptop.memcat("hold", "add", "--client", "acme", "--reason", "A dispute")
    (laptop.memcat.data / "catalog.db").unlink()

    refusal = laptop.claude(laptop.acme, "Write", file_path=note, content="Gone.")

    assert "deleted or emptied" in refusal
    assert laptop.claude(laptop.acme, "Write", file_path=laptop.acme / "a.py", content="") is None
