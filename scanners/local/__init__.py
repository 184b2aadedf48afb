"""What the scanners of local agents share."""

from .folder import AgentFolder, Origin, text_at
from .scanner import LocalScanner

__all__ = ["AgentFolder", "LocalScanner", "Origin", "text_at"]
