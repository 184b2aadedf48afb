"""Formats know bytes: how to find text in them, and how to cut it out."""

from memcat.formats.prefilter import fires
from memcat.formats.reading import segments, text_of
from memcat.formats.wrappers import is_wrapped
from memcat.formats.writing import rewrite

__all__ = ["fires", "is_wrapped", "rewrite", "segments", "text_of"]
