"""The contract suite for scanners of local agents. See docs/writing-a-scanner.md."""

from memcat.testing.contract import ADDRESS, BYSTANDER, NOTE, PERSON, TEXT, ScannerContract
from memcat.testing.laptop import Laptop

__all__ = ["ADDRESS", "BYSTANDER", "NOTE", "PERSON", "TEXT", "Laptop", "ScannerContract"]
