"""Records in text. Each shape is read into one tree of fields, and one rule decides over it.

brackets, tags, rows, lines, pairs    text to trees
labels, owners                        whose a record is
rule, blanking                        what goes, and the edits that take it
"""

from memcat.passages.shapes.rule import in_records

__all__ = ["in_records"]
