"""The problem that a search reports for a placeholder."""

from memcat.records import SourceError
from memcat.system.user_files import PlaceholderError, is_placeholder

__all__ = ["is_placeholder", "placeholder_error"]


def placeholder_error() -> SourceError:
    return SourceError("placeholder", PlaceholderError.reason, PlaceholderError.next_step, True)
