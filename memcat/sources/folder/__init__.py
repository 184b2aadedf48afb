"""Files and folders as a source."""

from memcat.sources.folder.entry import Entry
from memcat.sources.folder.rules import Files
from memcat.sources.folder.source import FolderSource

__all__ = ["Entry", "Files", "FolderSource"]
