"""One home, its policy file and memcat's own data: what every command starts from."""

from memcat.workspace.discovery import discover
from memcat.workspace.inventory import Inventory
from memcat.workspace.opening import Workspace
from memcat.workspace.scanning import Scan, scan
from memcat.workspace.search_scope import SearchScope, find_stores

__all__ = ["Inventory", "Scan", "SearchScope", "Workspace", "discover", "find_stores", "scan"]
