"""The file and field names by which the engine follows a note through an agent's files."""

import os
from dataclasses import dataclass

from memcat.agents import CLAUDE_CODE


@dataclass(frozen=True)
class Conventions:
    """The defaults are those that most agents have taken over from Claude Code and Codex."""

    note_indexes: tuple[str, ...] = ("MEMORY.md",)  # each lists the notes beside and below it
    memory_folders: tuple[str, ...] = CLAUDE_CODE.memory_folders
    # The arguments of tools, as JSON keys.
    file_arguments: tuple[str, ...] = ("file_path", "filePath")  # the file read or written
    path_arguments: tuple[str, ...] = (  # others that may name a file
        *("filepath", "absolute_path", "path", "filename", "cmd", "command"),
    )
    old_text_arguments: tuple[str, ...] = ("old_string", "oldString", "originalFile")
    new_text_arguments: tuple[str, ...] = ("content", "new_string", "newString")
    diff_arguments: tuple[str, ...] = ("lines",)  # each text starts with a diff's sign
    # How the lines start that the agent puts between the files that it quotes.
    separators: tuple[str, ...] = ("<system-reminder>", "Contents of ", "*** ")
    # The fields that say where a conversation ran, which are repeated on line after line.
    branch_fields: tuple[str, ...] = (
        *("gitBranch", "git_branch", "worktreeBranch", "worktreeName", "worktreePath"),
    )

    def is_note_index(self, path: str) -> bool:
        return os.path.basename(path) in self.note_indexes
