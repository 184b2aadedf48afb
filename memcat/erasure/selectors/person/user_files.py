"""The user's own files that hold the person. They are not memory, so they are only listed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memcat.env import Env
from memcat.erasure.origins import origin_of
from memcat.erasure.selectors.note_texts import note_texts
from memcat.erasure.selectors.person.known_matcher import KnownMatcher
from memcat.erasure.target import Target
from memcat.formats import segments
from memcat.formats.jsontext import unescape
from memcat.formats.limits import Unreadable
from memcat.formats.wrappers import unwrapped
from memcat.model import Limit
from memcat.records import Part
from memcat.sources.git import tracked_history
from memcat.subject.prefilter.triggers import Triggers
from memcat.workspace import Inventory

_IMPORT = re.compile(r"(?<!\S)@([\w~./-]*\w)")
_LARGEST = 64 << 20


@dataclass
class UserFiles:
    env: Env
    inventory: Inventory
    matcher: KnownMatcher
    triggers: Triggers

    def holding(self, targets: Sequence[Target]) -> Iterator[tuple[int, Limit]]:
        """Each with the person that it holds."""
        wanted = {(t.person, t.key): t for t in targets if t.is_wanted}.values()
        paths = {each.record.path for each in wanted}
        read: dict[Path, None] = {}
        for each in {
            each.key: each for each in wanted if each.record.kind == "transcript"
        }.values():
            with suppress(OSError, Unreadable):
                read |= dict.fromkeys(self._files_read(each))
        reason = "An agent read the person from this project file. It is not memory, so it stays."
        for path in read:
            if str(path) not in paths:
                for person in self._people_in(path):
                    yield person, Limit("project-file", reason, None, str(path))
        reason = "Agents load this by an import. It is your own file, so it stays."
        for path in dict.fromkeys(self._imported()):
            if str(path) not in paths and path not in read:
                for person in self._people_in(path):
                    yield person, Limit("project-file", reason, None, str(path))
        reason = "Your git repository tracks this file, and its history keeps the text."
        for each in wanted:
            path = Path(each.record.path)
            if each.record.via or each.source.store.remote or not path.is_absolute():
                continue
            is_agents = any(str(folder / ".git") in paths for folder in path.parents)
            # A note that is theirs by its file's name need not name them inside.
            is_theirs = each.hit.role == "own-note" and each.hit.text
            triggers = Triggers([], each.hit.text.split()[:1]) if is_theirs else self.triggers
            if not is_agents and tracked_history(path, triggers):
                yield each.person, Limit("git-history", reason, each.hit.store, str(path))

    def _files_read(self, target: Target) -> Iterator[Path]:
        env = self.env
        projects = origin_of(target.record, target.source.store, env).projects
        if not (projects and (project := env.locate(projects[0])) and project.is_dir()):
            return
        conventions = target.source.conventions
        names = "|".join(map(re.escape, (*conventions.file_arguments, *conventions.path_arguments)))
        tool_argument = re.compile(rf'"(?:{names})\\*": ?\\*"([^"\n]{{1,600}}?)\\*"'.encode())
        arguments: set[bytes] = set()
        for part in target.record.parts:
            with unwrapped(part.content) as plain:
                for chunk in plain.chunks:
                    arguments.update(tool_argument.findall(chunk))
        texts = {unescape(argument, 0)[0] for argument in arguments}
        for word in sorted(texts | {word.strip("'<>;") for text in texts for word in text.split()}):
            path = Path(os.path.normpath(project / env.rebase(word)))
            if path.is_relative_to(project) and os.path.isfile(path) and env.allows(path):
                yield path

    def _imported(self) -> Iterator[Path]:
        env, sources = self.env, self.inventory.sources
        for record, text in note_texts(sources, kind="instructions"):
            for name in _IMPORT.findall(text):
                path = Path(os.path.normpath(Path(record.path).parent / env.rebase(name)))
                if os.path.isfile(path) and env.allows(path):
                    yield path

    def _people_in(self, path: Path) -> set[int]:
        people = set()
        with suppress(OSError, Unreadable):
            if path.stat().st_size <= _LARGEST:
                for segment in segments(Part("content", path, name=path.name), self.triggers):
                    matches = self.matcher.find(segment.text)
                    people |= {match.person for match in matches if match.certainty == "certain"}
                    if len(people) == len(self.matcher.sure):
                        break
        return people
