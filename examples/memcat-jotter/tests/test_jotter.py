import json

from memcat.testing import NOTE, TEXT, ScannerContract


class TestJotter(ScannerContract):
    scanner = "jotter"

    def write_home(self, home):
        chat = json.dumps({"cwd": "/work/acme", "text": TEXT}) + "\n"
        for name, text in {"notes/people.md": NOTE, "chats/1.jsonl": chat}.items():
            path = home / ".jotter" / name
            path.parent.mkdir(parents=True)
            path.write_text(text, encoding="utf-8")
