"""One home, its policy file and memcat's own data: what every command starts from."""

from memcat.workspace.discovery import Inventory, discover
from memcat.workspace.narrowing import Narrowing, find_stores
from memcat.workspace.opening import Workspace
from memcat.workspace.scanning import Scan, scan

__all__ = ["Inventory", "Narrowing", "Scan", "Workspace", "discover", "find_stores", "scan"]
