"""Text and matches in; what goes, what stays and why out. Nothing here reads or writes."""
