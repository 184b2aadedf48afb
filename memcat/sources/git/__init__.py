"""Git repositories: those that an agent owns, and the user's own."""

from memcat.sources.git.dropping import remove_emptied
from memcat.sources.git.history import GitHistory, is_git_folder
from memcat.sources.git.tracked import tracked_history

__all__ = ["GitHistory", "is_git_folder", "remove_emptied", "tracked_history"]
