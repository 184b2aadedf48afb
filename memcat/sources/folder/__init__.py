"""Files and folders as a source."""

from memcat.sources.folder.rules import Files
from memcat.sources.folder.source import FolderSource
from memcat.sources.folder.walk import Entry

__all__ = ["Entry", "Files", "FolderSource"]
